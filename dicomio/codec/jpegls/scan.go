package jpegls

import (
	"math/bits"

	"example.com/akin/dicomio/codec"
	"example.com/akin/dicomio/codec/internal/entropy"
	"example.com/akin/dicomio/codec/internal/marker"
)

// decoder decodes one scan.
type decoder struct {
	parameters
	contexts    [512]context // 365 are used; a power of two spares the index check
	runContexts [2]runContext
	invalid     bool // a code was met that no encoder writes
	bits        entropy.Reader
	regions     [1 << 17]int8 // the quantised gradients, from −65536 on
}

// lines are a component's current line and the one above. Samples count from 1:
// each line has one more at either end, for the neighbours at the edges.
type lines struct {
	above, current []uint16
	runIndex       int
}

// advance makes the current line the one above, and sets the edges (T.87 A.2.1).
func (l *lines) advance() {
	l.above, l.current = l.current, l.above
	last := len(l.above) - 2
	l.above[last+1], l.current[0] = l.above[last], l.above[1]
}

func decodeScan(scan *marker.Scan, p parameters, frame *codec.Frame) error {
	d := &decoder{parameters: p}
	for gradient := -p.maxVal; gradient <= p.maxVal; gradient++ {
		d.regions[gradient+1<<16] = p.quantise(gradient)
	}
	d.bits.Start(scan.Data, entropy.ZeroBit)
	components := make([]lines, len(scan.Members))
	for i := range components {
		components[i] = lines{above: make([]uint16, frame.Width+2), current: make([]uint16, frame.Width+2)}
	}
	together := 1
	if scan.Se == interleaveSample {
		together = len(components)
	}

	d.restart(components)
	for y := range frame.Height {
		if y > 0 && scan.RestartInterval > 0 && y%scan.RestartInterval == 0 {
			if err := d.bits.Restart(); err != nil {
				return err
			}
			d.restart(components)
		}
		for i := 0; i < len(components); i += together {
			if err := d.line(components[i : i+together]); err != nil {
				return err
			}
		}
		for i, m := range scan.Members {
			storeLine(frame, y, m.Component, components[i].current[1:frame.Width+1])
		}
	}
	return d.bits.Finish(entropy.Slack)
}

// restart sets the state in which a scan and each restart interval begin (T.87 A.2.1).
func (d *decoder) restart(components []lines) {
	a := max(2, (d.errRange+32)/64)
	first := context{a: uint32(a), n: 1, k: uint8(golombOrder(a, 1))}
	for i := range d.contexts {
		d.contexts[i] = first
	}
	d.runContexts = [2]runContext{{a: a, n: 1}, {a: a, n: 1}}
	for i := range components {
		clear(components[i].above)
		clear(components[i].current)
		components[i].runIndex = 0
	}
}

func storeLine(frame *codec.Frame, y, component int, line []uint16) {
	n := frame.Components
	out := frame.Samples[y*frame.Width*n+component:]
	if n == 1 {
		copy(out, line)
		return
	}
	for x, v := range line {
		out[x*n] = v
	}
}

// pixelsPerFill leaves room for the longest code in every component and for the
// bits of a run, even one that goes on to the end of the line.
const pixelsPerFill = entropy.Reach/(64*marker.MaxComponents) - 2

// line decodes a line of one component, or of several that are interleaved by sample.
func (d *decoder) line(components []lines) error {
	for i := range components {
		components[i].advance()
	}
	end := len(components[0].current) - 1
	for x := 1; x < end; {
		if err := d.bits.Fill(); err != nil {
			return err
		}
		for stop := min(x+pixelsPerFill, end); x < stop; {
			x = d.pixel(components, x)
		}
		if d.invalid {
			return d.bits.BadCode()
		}
	}
	return nil
}

// pixel decodes the pixel at x, or the run that starts there, and returns the next position.
func (d *decoder) pixel(components []lines, x int) int {
	var contexts [marker.MaxComponents]int
	flat := true
	for i := range components {
		l := &components[i]
		ra, rb, rc, rd := int(l.current[x-1]), int(l.above[x]), int(l.above[x-1]), int(l.above[x+1])
		contexts[i] = 81*d.region(rd-rb) + 9*d.region(rb-rc) + d.region(rc-ra)
		flat = flat && contexts[i] == 0
	}
	if flat {
		return d.run(components, x)
	}
	for i := range components {
		l := &components[i]
		l.current[x] = uint16(d.regular(contexts[i], predict(int(l.current[x-1]), int(l.above[x]), int(l.above[x-1]))))
	}
	return x + 1
}

func (d *decoder) region(gradient int) int {
	return int(d.regions[(gradient+1<<16)&(1<<17-1)])
}

// golomb reads a code of order k that is at most limit bits long (T.87 A.5.3).
func (d *decoder) golomb(k uint, limit int) int {
	zeros, escape := bits.LeadingZeros64(d.bits.Peek(d.bits.Pos)), limit-d.qbpp-1
	d.bits.Pos += uint(min(zeros, escape) + 1)
	var value int
	if zeros < escape {
		value = zeros<<k | d.bits.Bits(k)
	} else {
		value = d.bits.Bits(uint(d.qbpp)) + 1
	}
	if zeros > escape || value > 1<<d.qbpp {
		d.invalid = true
		return 0
	}
	return value
}

// golombOrder returns the least k for which n·2ᵏ reaches a (T.87 A.5.1).
func golombOrder(a, n int) uint {
	k := uint(max(0, bits.Len(uint(a))-bits.Len(uint(n))))
	if n<<(k&63) < a {
		k++
	}
	return k
}
