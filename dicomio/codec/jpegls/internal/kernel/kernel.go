// Package kernel decodes lines of JPEG-LS in assembly, on amd64 processors that have AVX2 and BMI2.
// The program in gen writes the assembly; run "go generate" after changing it.
//
// It has no plain Go version of its own. Where [New] returns nil, package jpegls uses its general
// decoder, and the tests of that package compare the two. Capital names such as Ra, Q1 and N are
// those of ITU-T T.87.
package kernel

import (
	"fmt"
	"math"
	"unsafe"

	"golang.org/x/sys/cpu"

	"example.com/akin/internal/simd"
)

//go:generate go run ./gen -out kernel_amd64.s

const (
	// Span is the most samples that one call of [Decoder.Decode] decodes. Only a run can go beyond it.
	Span = 512
	// Padding is the capacity that a line needs beyond its length.
	Padding = 16

	// defaultReset is the only RESET that the table of biases is made for.
	defaultReset = 64
	// regionsSide is the size of one table of regions: a byte for each difference of two samples.
	regionsSide = 1 << 17
	contextSize = int(unsafe.Sizeof(regularContext{}))
)

// useAssembly is a variable so that tests can turn the assembly off.
var useAssembly = simd.HasAVX2()

// Parameters are the constants of a scan, under the names of ITU-T T.87 A.2.1.
type Parameters struct {
	MaxVal     int       // the largest sample
	Near       int       // the largest error allowed, 0 if lossless
	Range      int       // the number of possible prediction errors
	Qbpp       int       // the bits of a mapped error
	Limit      int       // the most bits in a Golomb code
	Reset      int       // the count N at which a context's statistics are halved
	Thresholds [3]int    // T1 to T3, which quantise gradients
	RunOrders  [32]uint8 // J, the order of the code for each run index
}

// A codeWindow is a part of a scan's code without its stuffed bits. Any 16-bit offset in it can start a load of 8 bytes.
type codeWindow = [1<<16 + 8]byte

// Decoder decodes lines of JPEG-LS (T.87 Annex A) that hold one component each.
//
// A sample depends on the one before, so the loop is scalar, and its time follows from its number of
// instructions. As much as possible is therefore looked up, or worked out beforehand from the line above.
//
//nolint:unused // some fields are the assembly's alone
type Decoder struct {
	contexts [365]regularContext // first, so that the address of a Decoder is that of the context of runs

	// What the line above tells of each sample of a span.
	rb, low, high [Span]uint16 // Rb, and the lesser and the greater of Rb and Rc
	nearest       [Span]int16  // the offset in contexts for Q1, Q2 and the lowest Q3
	table         [Span]int32  // plus Ra, an index into regions, counted from its middle

	runContexts [2]runContext
	runIndex    int64
	runOrders   [32]uint8
	runSums     [32 + 64 + 1]int64 // the samples that i one bits stand for, from run index 0

	// These constants of the scan are in memory, because the assembly has no registers to spare for them.
	bounds     [4]int16 // the largest gradient in regions 0 to 3
	maxVal     int64
	near       int64
	step       int64 // 2·NEAR + 1, the quantisation step of an error
	modulus    int64 // RANGE·step, by which a sample wraps round
	qbpp       int64
	maxMapped  int64 // the largest valid mapped error
	escape     int64 // the number of leading zeros in an escape code
	usualZeros int64 // the main loop takes codes with fewer leading zeros than this
	usualHalf  int64 // it also needs half of the code's value to be less than this
	zero       int64
	bit31      int64
	errorReach int64
	twiceNear  int64

	reciprocals [256]uint64 // just under 2³²/N, by the top byte of a bias
	biases      [numBiases]uint32

	// regions holds Q3 as an offset from nearest, by Ra − Rc. The first table is for contexts that Q1 and Q2
	// make positive, the last for those that they make negative, and the middle one for Q1 = Q2 = 0.
	// So a context is positive just if its entry lies before the middle of all three.
	regions [3 * regionsSide]uint8
}

// regularContext holds the statistics of one class of neighbourhood (T.87 A.2.1).
//
//nolint:unused // some fields are the assembly's alone
type regularContext struct {
	a     uint32 // A, the sum of the sizes of the errors
	bias  uint32 // B and N; see newBias
	lean  uint32 // 2³¹ if 2B ≤ −N, which inverts the codes of order 0
	c     int8   // C, the correction to the prediction
	shift uint8  // 32 less the Golomb order
}

// runContext holds the statistics of the samples that interrupt runs (T.87 A.7.2).
//
//nolint:unused // some fields are the assembly's alone
type runContext struct {
	a         int64 // A, the sum of the sizes of the errors
	n         int64 // N, the number of errors
	negatives int64 // Nn, the number of negative errors
	_         int64 // pads the size to a power of two
}

// New returns a decoder for a scan with valid parameters, to be started with [Decoder.Restart].
// It returns nil if the assembly does not serve this processor or these parameters.
func New(p Parameters) *Decoder {
	// Every processor with AVX2 and BMI2 has LZCNT and MOVBE too.
	processorFits := useAssembly && cpu.X86.HasBMI2
	parametersFit := p.Reset == defaultReset && p.Thresholds[2] <= math.MaxInt16
	if !processorFits || !parametersFit {
		return nil
	}
	m := new(Decoder)
	m.maxVal = int64(uint16(p.MaxVal))
	m.near = int64(p.Near)
	m.step = int64(2*p.Near + 1)
	m.modulus = int64(p.Range) * m.step
	m.qbpp = int64(p.Qbpp)
	m.maxMapped = 1 << p.Qbpp
	m.escape = int64(p.Limit - p.Qbpp - 1)
	m.usualZeros = min(m.escape, 32)
	m.usualHalf = m.maxMapped / 2
	m.bit31 = 1 << 31
	m.errorReach = errorReach
	m.twiceNear = 2 * m.near
	copy(m.biases[:], sharedBiases())
	for i := range m.reciprocals {
		m.reciprocals[i] = math.MaxUint32 / uint64(i%defaultReset+1)
	}
	m.runOrders = p.RunOrders
	for i := range len(m.runSums) - 1 {
		m.runSums[i+1] = m.runSums[i] + 1<<p.RunOrders[min(i, 31)]
	}
	m.fillRegions(p)
	return m
}

// fillRegions fills bounds and regions, which quantise a gradient (T.87 A.3.3).
// The gradients of a region have sizes from the end of the region before up to its own end.
func (m *Decoder) fillRegions(p Parameters) {
	ends := [5]int{p.Near + 1, p.Thresholds[0], p.Thresholds[1], p.Thresholds[2], regionsSide / 2}
	// Each of the three tables gives Q3 its own signs, for Ra < Rc and for Ra > Rc.
	signs := [3]struct{ below, above int }{{1, -1}, {1, 1}, {-1, 1}}
	from := 0
	for region, to := range ends {
		if region < len(m.bounds) {
			m.bounds[region] = int16(to - 1)
		}
		for table, sign := range signs {
			middle := table*regionsSide + regionsSide/2
			fill(m.regions[middle-to+1:middle-from+1], uint8((4+sign.below*region)*contextSize))
			fill(m.regions[middle+from:middle+to], uint8((4+sign.above*region)*contextSize))
		}
		from = to
	}
}

// fill sets every byte of s to v, doubling the filled part with each copy.
func fill(s []uint8, v uint8) {
	for n := copy(s, []uint8{v}); n < len(s); n *= 2 {
		copy(s[n:], s[:n])
	}
}

// Restart sets the state in which a scan and each restart interval begin, given the first A and its Golomb order.
func (m *Decoder) Restart(a int, order uint) {
	for q := range m.contexts {
		m.contexts[q] = regularContext{a: uint32(a), bias: newBias(0, 1, 0), shift: uint8(32 - order)}
	}
	m.runContexts = [2]runContext{{a: int64(a), n: 1}, {a: int64(a), n: 1}}
}

// Decode decodes a span of a line from x on, and returns the next position, or false for a code that no encoder
// writes. Both lines have one more sample at either end, for the neighbours beyond the edges. Samples of line
// after those decoded may change. The code has no stuffed bits, and pos counts its bits.
func (m *Decoder) Decode(line, above []uint16, x int, runIndex *int, code *codeWindow, pos *uint) (next int, ok bool) {
	left := len(line) - 1 - x
	insideLine := x >= 1 && left >= 1
	lengthsFit := len(line) <= math.MaxUint16+2 && len(above) == len(line)
	padded := min(cap(line), cap(above)) >= len(line)+Padding
	if !insideLine || !lengthsFit || !padded {
		panic(fmt.Sprintf("jpegls: no room to decode from sample %d of %d", x, len(line)))
	}
	span := min(left, Span)
	decode := decodeLosslessAVX2
	if m.near > 0 {
		decode = decodeNearLosslessAVX2
	}
	prepareAVX2(m, &above[x-1], span)
	m.runIndex = int64(*runIndex & 31)
	done, reached, ok := decode(m, &line[x], &above[x], span, left, code, *pos)
	*runIndex = int(m.runIndex)
	*pos = reached
	return x + done, ok
}
