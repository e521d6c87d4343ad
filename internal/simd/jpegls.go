package simd

import (
	"fmt"
	"math"
	"unsafe"

	"golang.org/x/sys/cpu"
)

//go:generate go run ./gen -out jpegls_amd64.s jpegls

const (
	// JPEGLSSpan is the most samples that [JPEGLS.Decode] decodes, but for a run that starts among them.
	JPEGLSSpan = 512
	// JPEGLSPadding is the capacity that a line needs beyond its length.
	JPEGLSPadding = 16

	// defaultReset is the only RESET that the table of biases is made for.
	defaultReset = 64
	// regionsSide is the size of one table of regions: a byte for each difference of two samples.
	regionsSide = 1 << 17
	contextSize = int(unsafe.Sizeof(regularContext{}))
)

// JPEGLSParameters are the constants of a scan, under the names of ITU-T T.87 A.2.1.
type JPEGLSParameters struct {
	MaxVal, Near, Range, Qbpp, Limit, Reset int
	Thresholds                              [3]int
	RunOrders                               [32]uint8 // J
}

// JPEGLS decodes lines of JPEG-LS (T.87 Annex A) that hold one component each. It is the one kernel
// without plain Go here: that is the general decoder of package jpegls, whose tests compare the two.
//
// A sample depends on the one before, so the loop is scalar, and its time follows from its number of
// instructions. Whatever can be is therefore looked up, or worked out beforehand from the line above.
//
//nolint:unused // some fields are the assembly's alone
type JPEGLS struct {
	contexts [365]regularContext // first, so that the address of a JPEGLS is that of the context of runs

	// What the line above tells of each sample of a span.
	rb, low, high [JPEGLSSpan]uint16 // Rb, and the lesser and the greater of Rb and Rc
	nearest       [JPEGLSSpan]int16  // the offset in contexts for Q1, Q2 and the lowest Q3
	table         [JPEGLSSpan]int32  // plus Ra, an index into regions, counted from its middle

	runContexts [2]runContext
	runIndex    int64
	runOrders   [32]uint8
	runSums     [32 + 64 + 1]int64 // the samples that i one bits stand for, from run index 0

	// The assembly has no registers to spare for constants.
	bounds                             [4]int16 // the largest gradient in regions 0 to 3
	maxVal, near, step, modulus        int64
	qbpp, maxMapped                    int64
	escape                             int64 // the zeros of an escape code
	usualZeros, usualHalf              int64 // the main loop takes codes with fewer zeros, and half their value below this
	zero, bit31, errorReach, twiceNear int64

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
	a     uint32
	bias  uint32 // see newBias
	lean  uint32 // 2³¹ if 2B ≤ −N, which inverts the codes of order 0
	c     int8
	shift uint8 // 32 less the Golomb order
}

// runContext holds the statistics of the samples that interrupt runs (T.87 A.7.2).
//
//nolint:unused // some fields are the assembly's alone
type runContext struct{ a, n, negatives, _ int64 }

// NewJPEGLS returns a decoder for a scan with valid parameters, to be started with [JPEGLS.Restart].
// It returns nil if the assembly does not serve this processor or these parameters.
func NewJPEGLS(p JPEGLSParameters) *JPEGLS {
	// Every processor with AVX2 and BMI2 has LZCNT and MOVBE too.
	if active < avx2 || !cpu.X86.HasBMI2 || p.Reset != defaultReset || p.Thresholds[2] > math.MaxInt16 {
		return nil
	}
	m := new(JPEGLS)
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
	from := 0
	for region, to := range [5]int{p.Near + 1, p.Thresholds[0], p.Thresholds[1], p.Thresholds[2], regionsSide / 2} {
		if region < len(m.bounds) {
			m.bounds[region] = int16(to - 1)
		}
		for i, signs := range [3][2]int{{1, -1}, {1, 1}, {-1, 1}} {
			middle := i*regionsSide + regionsSide/2
			fill(m.regions[middle-to+1:middle-from+1], uint8((4+signs[0]*region)*contextSize))
			fill(m.regions[middle+from:middle+to], uint8((4+signs[1]*region)*contextSize))
		}
		from = to
	}
	return m
}

func fill(s []uint8, v uint8) {
	for n := copy(s, []uint8{v}); n < len(s); n *= 2 {
		copy(s[n:], s[:n])
	}
}

// Restart sets the state in which a scan and each restart interval begin, given the first A and its Golomb order.
func (m *JPEGLS) Restart(a int, order uint) {
	for q := range m.contexts {
		m.contexts[q] = regularContext{a: uint32(a), bias: newBias(0, 1, 0), shift: uint8(32 - order)}
	}
	m.runContexts = [2]runContext{{a: int64(a), n: 1}, {a: int64(a), n: 1}}
}

// Decode decodes a span of a line from x on, and returns the next position, or false for a code that no encoder
// writes. Both lines have one more sample at either end, for the neighbours beyond the edges. Samples of line
// after those decoded may change. The code has no stuffed bits, and pos counts its bits.
func (m *JPEGLS) Decode(line, above []uint16, x int, runIndex *int, code *[1<<16 + 8]byte, pos *uint) (next int, ok bool) {
	left := len(line) - 1 - x
	if x < 1 || left < 1 || len(line) > math.MaxUint16+2 || len(above) != len(line) || min(cap(line), cap(above)) < len(line)+JPEGLSPadding {
		panic(fmt.Sprintf("simd: no room to decode from sample %d of %d", x, len(line)))
	}
	span := min(left, JPEGLSSpan)
	decode := jpeglsLosslessAVX2
	if m.near > 0 {
		decode = jpeglsNearLosslessAVX2
	}
	jpeglsPrepareAVX2(m, &above[x-1], span)
	m.runIndex = int64(*runIndex & 31)
	done, reached, ok := decode(m, &line[x], &above[x], span, left, code, *pos)
	*runIndex = int(m.runIndex)
	*pos = reached
	return x + done, ok
}
