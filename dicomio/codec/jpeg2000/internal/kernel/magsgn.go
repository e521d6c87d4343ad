package kernel

import (
	"encoding/binary"
	"math"
	"math/bits"
)

//go:generate go run ./gen -out magsgn_amd64.s -stubs magsgn_amd64.go -pkg kernel magsgn

const (
	// MaxQuads is the most quads in a row of an HTJ2K code-block. A quad is 2×2 samples,
	// numbered down each column (ITU-T T.814 7.2).
	MaxQuads = 512
	// MaxBound is the greatest exponent bound that [MagSgn] decodes: the bits of a column fit one load.
	MaxBound = 28
	// maxVectorBound is the greatest exponent bound for the assembly, which passes values through a float32.
	maxVectorBound = 24
)

// These are the lowest bits of the three patterns in an entry of [MagSgn.Quads]. Each has a bit for each sample.
const (
	rhoBit   = 4  // ρ: the sample is significant
	setBit   = 8  // ε^1: its top bit is one
	knownBit = 12 // ε^k: its top bit is known, and so is left out of the code
)

// MagSgn decodes the magnitudes and signs of an HTJ2K cleanup pass, by rows of quads (T.814 7.3.7, 7.3.8).
type MagSgn struct {
	// Quads describes the row to decode. From the highest bits down, an entry has four bits each of
	// ε^k, ε^1 and ρ, and four that are ignored. A bit of ε^1 is set only where ε^k has it, and one
	// of ε^k only where ρ has it.
	Quads [MaxQuads + 4]uint16
	// Residuals are the u of each quad, 0 for one with no significant sample.
	Residuals [MaxQuads + 4]uint8

	// above is, for each quad, the bitwise or of the two values that touch its top left corner from above.
	above [MaxQuads + 4]uint32
	code  []byte
	at    uint // the position in code, in bits
	plane uint // the bit at which a sample's value starts
	limit uint // the greatest exponent bound that the block should have
}

// Start begins a block whose width is across quads, and whose exponent bounds should keep within limit.
// Code has no stuffed bits, and ends with eight bytes of filling, which every read past it sees.
func (m *MagSgn) Start(code []byte, across int, plane, limit uint) {
	clear(m.Quads[:across+3])
	clear(m.above[:across+1])
	m.code = code
	m.at = 0
	m.plane = plane
	m.limit = limit
}

// Decode writes a row of quads to two rows of samples, which must be zero. A sample has its
// sign in bit 31, and twice its magnitude plus one from the bit of the plane upwards.
//
// It returns the largest exponent bound U that it met. Above the limit or [MaxBound], the samples mean nothing.
func (m *MagSgn) Decode(top, bottom []uint32) (largest uint) {
	across := len(top) / 2
	quads := m.Quads[:across]
	above := m.above[:across+1]
	bottom = bottom[:len(top)]
	code := m.code
	at := m.at
	plane := m.plane
	lastWord := uint(min(len(code[8:]), math.MaxInt32)) // the assembly's offsets are signed
	var west uint32                                     // the value of the bottom right sample of the quad to the left
	done := 0
	if m.limit <= maxVectorBound && inVectors(across) > 0 {
		var reached, bound uint32
		reached, west, bound = magSgnAVX2(
			top, bottom, quads, m.Residuals[:across], above, code, uint32(lastWord), uint32(plane), uint32(at))
		done = inVectors(across)
		at = uint(reached)
		largest = uint(bound)
	}
	// peek returns the bits from a position on. Past the end of the code it returns the filling.
	peek := func(at uint) uint64 {
		return binary.LittleEndian.Uint64(code[min(at>>3, lastWord):]) >> (at & 7)
	}
	for i := done; i < across; i++ {
		q := uint64(quads[i])
		rho := int32(q >> rhoBit & 15)
		if rho == 0 {
			above[i] = west
			west = 0
			largest = max(largest, 1)
			continue
		}
		// The row above predicts the bound only if the quad has several significant samples (γ, here as a mask).
		several := uint32(-(rho & (rho - 1)) >> 31)
		neighbours := (above[i] | above[i+1]) & several
		highest := uint(m.Residuals[i]) + uint(bits.Len32(neighbours|2)) - 2
		largest = max(largest, highest+1)
		// The copy puts each flag of a column's lower sample 32 bits above that of its upper sample.
		flags := q | q<<31
		left, leftBits := columnValues(flags, highest&63, peek(at))
		top[2*i], bottom[2*i] = columnSamples(flags, left, plane)
		right, rightBits := columnValues(flags>>2, highest&63, peek(at+leftBits))
		top[2*i+1], bottom[2*i+1] = columnSamples(flags>>2, right, plane)
		above[i] = west | uint32(left>>32)
		west = uint32(right >> 32)
		at += leftBits + rightBits
	}
	above[across] = west
	m.at = at
	return largest
}

// bothLanes has the lowest bit of each lane. Plain Go works on a column of a quad as two 32-bit lanes
// of a word, with the upper sample in the low lane.
const bothLanes = 1<<32 | 1

// columnValues takes a column's values, each 2(magnitude − 1) + sign, from code.
// Highest is the quad's exponent bound less one. It also returns the number of bits taken.
func columnValues(flags uint64, highest uint, code uint64) (values uint64, length uint) {
	rho := flags >> rhoBit & bothLanes
	known := flags >> knownBit & bothLanes
	lengths := rho*uint64(highest+1) - known
	mask := (2*rho-known)<<highest - rho
	// The lower sample's bits follow those of the upper one. A top bit that is known to be set was not coded.
	values = (code&(1<<32-1)|code>>(lengths&63)<<32)&mask | flags>>setBit&bothLanes<<highest
	// The product adds the two lengths in its high lane.
	return values, uint(lengths * bothLanes >> 32)
}

// columnSamples turns a column's values into samples, in the form that [MagSgn.Decode] describes.
func columnSamples(flags, values uint64, plane uint) (upper, lower uint32) {
	rho := flags >> rhoBit & bothLanes
	both := ((values|rho)+2*rho)<<(plane&63) | values&bothLanes<<31
	return uint32(both), uint32(both >> 32)
}
