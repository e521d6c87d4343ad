package jpegls

import (
	"bytes"
	"cmp"
	"math/bits"

	"example.com/akin/dicomio/codec"
	"example.com/akin/dicomio/codec/internal/marker"
)

// The interleave modes (T.87 Annex B).
const (
	interleaveNone   = 0
	interleaveSample = 2
)

// parameters are the constants of a scan, under the names of T.87 A.2.1.
type parameters struct {
	// An LSE segment may preset these; zero asks for the default.
	maxVal     int
	thresholds [3]int
	reset      int

	near      int // the largest error in a sample
	step      int // 2·near + 1, the unit of a coded error
	errRange  int // RANGE, the number of distinct coded errors
	qbpp      int // the bits that hold a coded error
	codeLimit int // LIMIT, the longest code
}

// The kinds of LSE segment (T.87 C.2.4.1).
const (
	lsePreset   = 1
	lseOversize = 4
)

// read takes the preset coding parameters from the segments before a scan.
func (p *parameters) read(setup []marker.Segment) error {
	for _, s := range setup {
		b := s.Body
		namesTransform := s.Code == marker.APP8 && len(b) == 5 && bytes.HasPrefix(b, []byte("mrfx"))
		switch {
		case namesTransform && b[4] != 0:
			return codec.Unsupported("JPEG-LS with HP colour transform %d", b[4])
		case s.Code != marker.LSE:
			continue
		case len(b) == 0 || (b[0] == lsePreset && len(b) != 11):
			return codec.Malformed("a JPEG-LS LSE segment has %d bytes", len(b))
		case b[0] == lsePreset:
			field := func(i int) int { return marker.Uint(b[1+2*i:][:2]) }
			*p = parameters{maxVal: field(0), thresholds: [3]int{field(1), field(2), field(3)}, reset: field(4)}
		case b[0] >= lseOversize:
			return codec.Unsupported("JPEG-LS with an LSE segment of kind %d", b[0])
		}
	}
	return nil
}

// forScan checks a scan header and completes the preset parameters for it.
func (p parameters) forScan(scan *marker.Scan, precision int) (parameters, error) {
	for _, m := range scan.Members {
		if m.Tables != 0 {
			return p, codec.Unsupported("JPEG-LS with a mapping table")
		}
	}
	if scan.Se > interleaveSample || (scan.Se == interleaveNone && len(scan.Members) > 1) {
		return p, codec.Malformed("a JPEG-LS scan of %d components has interleave mode %d", len(scan.Members), scan.Se)
	}
	if scan.Al != 0 {
		return p, codec.Unsupported("JPEG-LS with a point transform")
	}
	p.near = scan.Ss
	p.maxVal = cmp.Or(p.maxVal, 1<<precision-1)
	const defaultReset = 64
	p.reset = cmp.Or(p.reset, defaultReset)
	validReset := p.reset >= 3 && p.reset <= max(255, p.maxVal)
	if p.maxVal >= 1<<precision || p.near > p.maxVal/2 || !validReset {
		return p, codec.Malformed(
			"JPEG-LS of %d bits has MAXVAL %d, NEAR %d and RESET %d", precision, p.maxVal, p.near, p.reset)
	}
	// The thresholds must ascend from just above NEAR.
	least := p.near + 1
	for i, t := range p.thresholds {
		if t == 0 {
			t = p.defaultThreshold(i)
			if t < least || t > p.maxVal {
				t = least
			}
		}
		if t < least || t > p.maxVal {
			return p, codec.Malformed("JPEG-LS threshold T%d is %d, outside %d to %d", i+1, t, least, p.maxVal)
		}
		p.thresholds[i] = t
		least = t
	}
	p.step = 2*p.near + 1
	p.errRange = (p.maxVal+2*p.near)/p.step + 1
	p.qbpp = bits.Len(uint(p.errRange - 1))
	bpp := max(2, bits.Len(uint(p.maxVal)))
	p.codeLimit = 2 * (bpp + max(8, bpp))
	return p, nil
}

// defaultThreshold scales a threshold for 8 bits to MAXVAL and NEAR (T.87 C.2.4.1.1.1).
func (p *parameters) defaultThreshold(i int) int {
	basic := [3]int{3, 7, 21}[i]
	floor := i + 2
	widening := (2*i + 3) * p.near
	if p.maxVal >= 128 {
		factor := (min(p.maxVal, 4095) + 128) / 256
		return factor*(basic-floor) + floor + widening
	}
	return max(floor, basic/(256/(p.maxVal+1))+widening)
}

// firstA is the A that every context starts with (T.87 A.2.1).
func (p *parameters) firstA() int { return max(2, (p.errRange+32)/64) }

// quantise maps a local gradient to a region from −4 to 4 (T.87 A.3.3).
func (p *parameters) quantise(gradient int) int8 {
	size := abs(gradient)
	region := int8(0)
	if size > p.near {
		region++
	}
	for _, t := range p.thresholds {
		if size >= t {
			region++
		}
	}
	if gradient < 0 {
		return -region
	}
	return region
}

// reconstruct adds a coded error to a prediction, modulo the range (T.87 F.1).
func (p *parameters) reconstruct(prediction, errval int) int {
	x := prediction + errval*p.step
	if uint(x) <= uint(p.maxVal) {
		return x
	}
	if x < -p.near {
		x += p.errRange * p.step
	} else if x > p.maxVal+p.near {
		x -= p.errRange * p.step
	}
	return min(max(x, 0), p.maxVal)
}

// abs has no branch. Where sign is all ones, (x ^ sign) - sign is −x.
func abs(x int) int {
	sign := x >> 63
	return (x ^ sign) - sign
}
