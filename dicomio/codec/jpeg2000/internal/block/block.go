// Package block decodes the code-blocks of JPEG 2000: the arithmetic coder of
// ITU-T T.800 Annexes C and D, and the high-throughput (HT) coder of T.814.
package block

import "example.com/akin/dicomio/codec"

const (
	// MaxArea is the most samples that a code-block has (T.800 A.6.1).
	MaxArea = 4096
	// MaxSide is the most that it has in a row or column.
	MaxSide = 1024
	// MaxPlanes is the most magnitude bits that a [Coefficient] holds.
	MaxPlanes = 30
)

// Style is the code-block style of T.800 Table A.19 and T.814 A.4.
type Style uint8

// The flags of a style. Predictable termination asks nothing of a decoder.
const (
	Bypass Style = 1 << iota
	ResetContexts
	TerminateAll
	VerticallyCausal
	PredictableTermination
	SegmentationSymbols
	HighThroughput
	Mixed
)

// The three kinds of coding pass take turns. These are the remainders of a pass's number, divided by 3.
const (
	cleanupPass      = 0
	significancePass = 1
	refinementPass   = 2
)

// firstRawPass is where [Bypass] begins (D.6). Passes count from 0, a cleanup pass.
const firstRawPass = 10

// SegmentEnd returns the first pass after the codeword segment that holds a pass
// (T.800 Tables D.8 and D.9, T.814 B.2).
func (s Style) SegmentEnd(pass int) int {
	const noEnd = 3 * 256 // beyond any pass
	switch {
	case s&(HighThroughput|TerminateAll) == TerminateAll: // the arithmetic coder, with a segment for each pass
		return pass + 1
	case s&(HighThroughput|Bypass) == 0: // the arithmetic coder, with one segment for all passes
		return noEnd
	case s&HighThroughput == 0 && pass < firstRawPass:
		return firstRawPass
	case pass%3 == significancePass: // it shares a segment with the refinement pass after it
		return pass + 2
	}
	return pass + 1
}

// Orientation names a sub-band. Bit 0 is set if it is high-pass horizontally, bit 1 if vertically.
type Orientation uint8

// The four sub-bands of a decomposition.
const (
	LL Orientation = iota
	HL
	LH
	HH
)

// Block is a coded code-block.
type Block struct {
	Width, Height int
	Orientation   Orientation
	Style         Style
	// Planes is the number of magnitude bit-planes, and Skipped those before the first pass. The
	// arithmetic coder skips planes that are zero; an HT cleanup pass codes them along with its own.
	Planes, Skipped int
	// LowestPlane is the last bit-plane that the arithmetic coder decodes.
	LowestPlane int
	Segments    []Segment
}

// Segment is a codeword segment, with passes from First up to but excluding End.
type Segment struct {
	Data       []byte
	First, End int
}

// Coefficient is a sign in bit 31 and twice a magnitude below it. Unless it is
// zero, the magnitude is the middle of the range that its decoded bits leave open.
type Coefficient = uint32

// Decoder is the working memory for one code-block at a time. Its zero value is ready.
type Decoder struct {
	// An index into samples is taken modulo MaxArea, which spares the bounds check.
	samples [MaxArea]Coefficient
	stride  int
	// newlySignificant is, by sign, a coefficient whose first 1 is in the current plane.
	newlySignificant [2]Coefficient
	// refinements holds, for each refinement bit, what to XOR into a coefficient. That puts the bit in
	// the place of the coefficient's midpoint, and a new midpoint below it.
	refinements [2]Coefficient

	grid
	mq      mqDecoder
	cleanup htCleanup
	raw     bitString
}

// Decode returns the coefficients of a block, which are valid until the next
// call, and the distance between their rows.
func (d *Decoder) Decode(b *Block) (samples []Coefficient, stride int, err error) {
	planes := b.Planes
	if b.Style&HighThroughput == 0 {
		planes -= b.Skipped
	}
	if planes > MaxPlanes {
		return nil, 0, codec.Unsupported("a JPEG 2000 code-block has %d bit-planes, more than %d", planes, MaxPlanes)
	}
	d.stride = (b.Width + 1) &^ 1 // even, since the HT coder writes two columns at a time
	samples = d.samples[:d.stride*b.Height]
	clear(samples)
	if b.Style&HighThroughput != 0 {
		return samples, d.stride, d.decodeHT(b)
	}
	return samples, d.stride, d.decodeArithmetic(b)
}

func tooManyPasses(b *Block, passes int) error {
	return codec.Malformed("a JPEG 2000 code-block has %d coding passes for %d bit-planes", passes, b.Planes-b.Skipped)
}

// plane returns the bit-plane of a pass, which is negative if there is no such pass.
func (b *Block) plane(pass int) int { return b.Planes - b.Skipped - 1 - (pass+2)/3 }

// enterPlane sets the values that the passes of a bit-plane write.
func (d *Decoder) enterPlane(plane int) {
	d.newlySignificant = [2]Coefficient{3 << plane, 3<<plane | 1<<31}
	d.refinements = [2]Coefficient{3 << plane, 1 << plane}
}
