package jpegls

import (
	"math/bits"

	"example.com/akin/dicomio/codec/internal/entropy"
	"example.com/akin/dicomio/codec/internal/marker"
)

// decoder decodes the lines of any scan in plain Go.
type decoder struct {
	parameters
	contexts
	codeTable
	runContexts [2]runContext
	invalid     bool // a code was met that no encoder writes
	reader
	regions [1 << 17]uint8 // the quantised gradients plus 4, from −65536 on
}

func newDecoder(p parameters) *decoder {
	d := &decoder{parameters: p}
	for gradient := -p.maxVal; gradient <= p.maxVal; gradient++ {
		d.regions[gradient+1<<16] = uint8(p.quantise(gradient) + 4)
	}
	d.buildCodeTable()
	return d
}

func (d *decoder) restart() {
	a := d.firstA()
	d.contexts = contexts{}
	for q := range numContexts {
		d.a[q] = a
		d.n[q] = 1
		d.chooseRow(q, a, 0, 1)
	}
	d.runContexts = [2]runContext{{a: a, n: 1}, {a: a, n: 1}}
}

// pixelsPerFill leaves room for the longest code in every component and for the
// bits of a run, even one that goes on to the end of the line.
const pixelsPerFill = entropy.Reach/(64*marker.MaxComponents) - 2

func (d *decoder) decodeLine(components []line) error {
	end := len(components[0].samples) - 1
	for x := 1; x < end; {
		if err := d.bits.Fill(); err != nil {
			return err
		}
		for stop := min(x+pixelsPerFill, end); x < stop; {
			if len(components) == 1 && d.reset <= maxStretchReset {
				x = d.stretch(&components[0], x, stop)
				if x == stop {
					break
				}
			}
			x = d.pixel(components, x)
		}
		if d.invalid {
			return d.bits.BadCode()
		}
	}
	return nil
}

// pixel decodes the pixel at x, or the run that starts there, and returns the next position.
func (d *decoder) pixel(components []line, x int) int {
	var contexts [marker.MaxComponents]int
	flat := true // no component has a gradient, so a run starts here
	for i := range components {
		l := &components[i]
		// The neighbours are to the left, above, above and to the left, and above and to the right.
		ra := l.samples[x-1]
		rb := l.samples[x]
		rc := l.rc
		rd := l.samples[x+1]
		contexts[i] = 81*d.region(rd, rb) + 9*d.region(rb, rc) + d.region(rc, ra) - centre
		flat = flat && contexts[i] == 0
	}
	if flat {
		return d.run(components, x)
	}
	for i := range components {
		l := &components[i]
		prediction := predict(int(l.samples[x-1]), int(l.samples[x]), int(l.rc))
		l.set(x, d.regular(contexts[i], prediction))
	}
	return x + 1
}

// region returns the quantised gradient plus 4.
func (d *decoder) region(to, from uint16) int {
	return int(d.regions[int(to)+1<<16-int(from)])
}

// golomb reads a code of order k that is at most limit bits long (T.87 A.5.3).
func (d *decoder) golomb(k uint, limit int) int {
	zeros := bits.LeadingZeros64(d.bits.Peek(d.bits.Pos))
	escape := limit - d.qbpp - 1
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
