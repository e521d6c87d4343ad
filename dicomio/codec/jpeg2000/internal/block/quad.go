package block

import (
	"strconv"
	"strings"
)

// quad is what a CxtVLC codeword says (T.814 7.3.5). From the top, it has four bits each
// of the patterns ε^k, ε^1 and ρ, then the flag u_off, then three bits of codeword length.
type quad uint16

func (q quad) length() uint       { return uint(q & 7) }
func (q quad) hasResidual() uint  { return uint(q >> 3 & 1) }
func (q quad) significance() uint { return uint(q >> 4 & 15) }

// firstRowContext is the context of the quad to the right of q, in the first row (T.814 7.3.5).
func (q quad) firstRowContext() uint {
	return q.significance()>>1 | q.significance()&1
}

// laterContext is the context of a quad below the first row. Its three bits say whether a sample that
// touches the quad is significant: above and to the left, to the left, and above and to the right.
func laterContext(west, northWest, north, northEast quad) uint {
	return uint((northWest>>7|north>>5)&1 | (west>>5|west>>6)&2 | (north>>5|northEast>>3)&4)
}

// quadTable is indexed by context and the next 7 bits.
type quadTable [8][128]quad

// quadTables serve the first row of quads and the others.
var quadTables = func() (tables [2]quadTable) {
	for t, contexts := range cxtVLC {
		for context, text := range contexts {
			for entry := range strings.FieldsSeq(text) {
				word, meaning, _ := strings.Cut(entry, "=")
				fields, _ := strconv.ParseUint(meaning, 16, 16)
				rho := fields >> 12
				flag := fields >> 8 & 1
				known := fields >> 4 & 15
				set := fields & 15
				// The first bit read is the lowest. Every index that starts with the codeword gets the entry.
				code := 0
				for i, digit := range word {
					code |= int(digit-'0') << i
				}
				for ; code < 128; code += 1 << len(word) {
					tables[t][context][code] = quad(known<<12|set<<8|rho<<4|flag<<3) | quad(len(word))
				}
			}
		}
	}
	return tables
}()

// residualCode is the two U-VLC prefixes of a pair of quads (7.3.6). The
// extension of a suffix is left out: it means a bound above what is supported.
type residualCode struct {
	base, suffixLength [2]uint8
	prefixLength       uint8
	length             uint8
	suffixMask         [2]uint8
}

// A kind of pair indexes residualCodes. Up to bothResiduals, its bits 0 and 1 tell which quads have a residual.
const (
	bothResiduals = 3
	// smallResiduals is a pair of the first row in which at most one residual is above 2.
	smallResiduals = 4
)

// residualCodes is indexed by the kind of pair and the next 6 bits.
var residualCodes = func() (codes [5][64]residualCode) {
	// This is Table 3, indexed by the next three bits.
	type prefixCode struct{ value, length, suffixLength uint8 }
	prefixes := [8]prefixCode{{5, 3, 5}, {1, 1, 0}, {2, 2, 0}, {1, 1, 0}, {3, 3, 1}, {1, 1, 0}, {2, 2, 0}, {1, 1, 0}}
	for kind := range codes {
		for code := range uint8(64) {
			r := &codes[kind][code]
			for i := range 2 {
				hasResidual := min(kind, bothResiduals)>>i&1 == 1
				if !hasResidual {
					continue
				}
				next := code >> r.prefixLength
				prefix := prefixes[next&7]
				if kind == smallResiduals && r.base[0] > 2 {
					// The first residual is above 2, so the second is 1 or 2, and takes one bit.
					prefix = prefixCode{value: 1 + next&1, length: 1}
				}
				r.base[i] = prefix.value
				r.suffixLength[i] = prefix.suffixLength
				r.suffixMask[i] = 1<<prefix.suffixLength - 1
				r.prefixLength += prefix.length
				r.length += prefix.length + prefix.suffixLength
			}
		}
	}
	return codes
}()

// decode adds the suffixes in code to the prefixes. It returns the two residuals and the bits that they take.
func (r *residualCode) decode(code uint64) (u0, u1 uint8, length uint) {
	code >>= r.prefixLength & 63
	return r.base[0] + uint8(code)&r.suffixMask[0],
		r.base[1] + uint8(code>>(r.suffixLength[0]&63))&r.suffixMask[1],
		uint(r.length)
}
