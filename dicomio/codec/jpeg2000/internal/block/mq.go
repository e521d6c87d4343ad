package block

import (
	"encoding/binary"
	"math/bits"
)

// mqDecoder is the arithmetic decoder of T.800 Annex C.
//
// Its registers A and C are local variables of each pass, and a decision is three
// steps that are each small enough for the compiler to inline:
//
//	a, c, bit = decide(a, c, context)
//	a, c = renormalise(a, c)
//	c = mq.fill(c)
//
// The first two have no branch, since the low bit-planes of a radiograph are noise
// that no processor predicts. Both registers are scaled by 2^mqScale. Below that, C
// holds the code bits read ahead and then a single 1, which stands in for the counter CT.
type mqDecoder struct {
	a, c     uint64
	contexts [256]mqState // any byte is an index, which spares the bounds check
	data     []byte
	afterFF  bool
}

const (
	mqScale = 47
	mqHalf  = 0x8000 << mqScale
)

// mqState is the state of a context. Its high bits are Qe, scaled. Its low byte is the index of
// Table C.2 in bits 2 to 7, and the more probable symbol in both bit 1 and bit 0.
type mqState = uint64

// probabilities is Table C.2: Qe, NMPS, NLPS and SWITCH.
var probabilities = [47][4]uint64{
	{0x5601, 1, 1, 1}, {0x3401, 2, 6, 0}, {0x1801, 3, 9, 0}, {0x0AC1, 4, 12, 0},
	{0x0521, 5, 29, 0}, {0x0221, 38, 33, 0}, {0x5601, 7, 6, 1}, {0x5401, 8, 14, 0},
	{0x4801, 9, 14, 0}, {0x3801, 10, 14, 0}, {0x3001, 11, 17, 0}, {0x2401, 12, 18, 0},
	{0x1C01, 13, 20, 0}, {0x1601, 29, 21, 0}, {0x5601, 15, 14, 1}, {0x5401, 16, 14, 0},
	{0x5101, 17, 15, 0}, {0x4801, 18, 16, 0}, {0x3801, 19, 17, 0}, {0x3401, 20, 18, 0},
	{0x3001, 21, 19, 0}, {0x2801, 22, 19, 0}, {0x2401, 23, 20, 0}, {0x2201, 24, 21, 0},
	{0x1C01, 25, 22, 0}, {0x1801, 26, 23, 0}, {0x1601, 27, 24, 0}, {0x1401, 28, 25, 0},
	{0x1201, 29, 26, 0}, {0x1101, 30, 27, 0}, {0x0AC1, 31, 28, 0}, {0x09C1, 32, 29, 0},
	{0x08A1, 33, 30, 0}, {0x0521, 34, 31, 0}, {0x0441, 35, 32, 0}, {0x02A1, 36, 33, 0},
	{0x0221, 37, 34, 0}, {0x0141, 38, 35, 0}, {0x0111, 39, 36, 0}, {0x0085, 40, 37, 0},
	{0x0049, 41, 38, 0}, {0x0025, 42, 39, 0}, {0x0015, 43, 40, 0}, {0x0009, 44, 41, 0},
	{0x0005, 45, 42, 0}, {0x0001, 45, 43, 0}, {0x5601, 46, 46, 0},
}

func newState(index, likely uint64) mqState {
	return probabilities[index][0]<<mqScale | index<<2 | 3*likely
}

// transitions leads to the next state from a state's low byte with the decision in
// bit 0. The second index is 1 if A, less Qe, needs no renormalisation.
var transitions [256][4]mqState

func init() {
	// These are the columns NMPS, NLPS and SWITCH of probabilities.
	const (
		nextIfMore = 1
		nextIfLess = 2
		switches   = 3
	)
	for i := range uint64(4 * len(probabilities)) {
		index := i >> 2
		likely := i >> 1 & 1
		decision := i & 1
		row := probabilities[index]
		if decision == likely {
			transitions[i] = [4]mqState{newState(row[nextIfMore], likely), newState(index, likely)}
		} else {
			next := newState(row[nextIfLess], likely^row[switches])
			transitions[i] = [4]mqState{next, next}
		}
	}
}

// resetContexts applies Table D.7.
func (m *mqDecoder) resetContexts() {
	for i := range uniformContext {
		m.contexts[i] = newState(0, 0)
	}
	m.contexts[0] = newState(4, 0)
	m.contexts[runContext] = newState(3, 0)
	m.contexts[uniformContext] = newState(46, 0)
}

// start is INITDEC (C.3.5).
func (m *mqDecoder) start(data []byte) {
	m.data = data
	m.afterFF = false
	m.a = mqHalf
	m.c = m.readAhead(mqHalf >> 1)
}

// decide is DECODE (C.3.2) up to the renormalisation. It returns the new A and C, and the decision.
func decide(a, c uint64, context *mqState) (_, _, bit uint64) {
	state := *context
	qe := state &^ 0xFF
	a, c = a-qe, c-qe
	// The lower part of the interval is the less probable symbol's, unless it is the larger.
	lower := uint64(int64(c) >> 63) // all ones if C lies in the lower part
	excess := a - qe
	state ^= (c ^ excess) >> 63 // bit 0 becomes the decision
	*context = transitions[uint8(state)][a>>62]
	return a - excess&lower, c + qe&lower, state & 1
}

// renormalise is RENORMD (C.3.3) in one shift, without reading input.
func renormalise(a, c uint64) (_, _ uint64) {
	n := uint(63-bits.Len64(a|1)) & 63
	return a << n, c << n
}

// fill makes sure that C has enough bits for the longest renormalisation.
func (m *mqDecoder) fill(c uint64) uint64 {
	if uint32(c) == 0 {
		return m.readAhead(c)
	}
	return c
}

// readAhead is BYTEIN (C.3.4), for at least four bytes.
func (m *mqDecoder) readAhead(c uint64) uint64 {
	// The lowest set bit of C marks the end of the bits that were read ahead. Remove it, and set it again below.
	free := uint(bits.TrailingZeros64(c)) + 1
	c &= c - 1
	if len(m.data) >= 4 && !m.afterFF {
		word := uint64(binary.BigEndian.Uint32(m.data))
		if !hasFF(word) {
			m.data = m.data[4:]
			return c | (word<<1|1)<<((free-33)&63)
		}
	}
	for free > 8 {
		b := byte(0xFF) // after a marker or the end of the segment, all bytes read as 0xFF
		free -= 8
		if len(m.data) > 0 && (!m.afterFF || m.data[0] <= 0x8F) {
			if m.afterFF {
				free++
			}
			b = m.data[0]
			m.data = m.data[1:]
			m.afterFF = b == 0xFF
		}
		c += uint64(b) << free
	}
	return c | 1<<(free-1)
}

// skipRuns makes n decisions in the run-length context at once, if they are all 0 and none renormalises.
// It reports whether it has done so.
func (m *mqDecoder) skipRuns(n uint64) bool {
	state := m.contexts[runContext]
	qe := (state >> mqScale) * n
	if state&1 != 0 || m.a>>mqScale < mqHalf>>mqScale+qe || m.c>>mqScale < qe {
		return false
	}
	m.a -= qe << mqScale
	m.c -= qe << mqScale
	return true
}

// decode makes one decision where speed does not matter.
func (m *mqDecoder) decode(context int) uint64 {
	a, c, bit := decide(m.a, m.c, &m.contexts[context])
	a, c = renormalise(a, c)
	m.a, m.c = a, m.fill(c)
	return bit
}

// uniform decodes a number of n bits, the most significant first.
func (m *mqDecoder) uniform(n int) (value uint64) {
	for range n {
		value = value<<1 | m.decode(uniformContext)
	}
	return value
}

// hasFF reports whether any byte of a word is 0xFF. It is the usual test for a zero byte, on the complement.
func hasFF(word uint64) bool {
	const everyByte = 0x0101010101010101
	return (^word-everyByte)&word&(everyByte<<7) != 0
}
