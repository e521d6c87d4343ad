package jpegls

import "example.com/akin/dicomio/codec/jpegls/internal/kernel"

// kernelDecoder decodes lines of a lone component in assembly.
type kernelDecoder struct {
	*kernel.Decoder
	reader
	parameters
	above []uint16 // a copy of the line before, padding included, since a run writes ahead
}

// fastestDecoder returns the assembly where it serves the processor and the scan, and otherwise plain Go.
func fastestDecoder(p parameters, together int) lineDecoder {
	if together != 1 {
		return newDecoder(p)
	}
	assembly := kernel.New(kernel.Parameters{
		MaxVal:     p.maxVal,
		Near:       p.near,
		Range:      p.errRange,
		Qbpp:       p.qbpp,
		Limit:      p.codeLimit,
		Reset:      p.reset,
		Thresholds: p.thresholds,
		RunOrders:  runOrders,
	})
	if assembly == nil {
		return newDecoder(p)
	}
	return &kernelDecoder{Decoder: assembly, parameters: p}
}

func (d *kernelDecoder) restart() {
	a := d.firstA()
	d.Restart(a, golombOrder(a, 1))
}

func (d *kernelDecoder) decodeLine(components []line) error {
	l := &components[0]
	withPadding := l.samples[:cap(l.samples)]
	d.above = append(d.above[:0], withPadding...)[:len(l.samples)]
	d.above[0] = l.rc
	var ok bool
	for x := 1; x < len(l.samples)-1; {
		if err := d.bits.Fill(); err != nil {
			return err
		}
		x, ok = d.Decode(l.samples, d.above, x, &l.runIndex, d.bits.Window(), &d.bits.Pos)
		if !ok {
			return d.bits.BadCode()
		}
	}
	return nil
}
