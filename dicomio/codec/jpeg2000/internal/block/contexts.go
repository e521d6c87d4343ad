package block

import (
	"iter"
	"math/bits"
)

// The contexts of T.800 Annex D. Those below signContext code significance.
const (
	signContext    = 9
	refineContext  = 14
	runContext     = 17
	uniformContext = 18
)

// These are the bits of a 3×3 neighbourhood. In octal, each column is two digits; see [patch].
const (
	west      = 0o00_00_02
	east      = 0o02_00_00
	north     = 0o00_01_00
	south     = 0o00_04_00
	diagonals = 0o05_00_05
	cross     = west | east | north | south
	window    = cross | diagonals
)

// contextTable is indexed directly by the bits of a neighbourhood. Most of its entries are never used,
// which costs nothing: only a few cache lines are ever read.
type contextTable [window + 1]uint8

// subsets yields every combination of the bits of a mask.
func subsets(mask uint) iter.Seq[uint] {
	return func(yield func(uint) bool) {
		n := mask
		for yield(n) && n != 0 {
			n = (n - 1) & mask
		}
	}
}

// significanceContexts is Table D.1, by orientation.
var significanceContexts [4]contextTable

func init() {
	// The context of HH goes by the significant diagonal neighbours, and then by the others.
	diagonalContexts := [5][3]uint8{{0, 1, 2}, {3, 4, 5}, {6, 7, 7}, {8, 8, 8}, {8, 8, 8}}
	t := &significanceContexts
	for n := range subsets(window) {
		h := bits.OnesCount(n & (west | east))
		v := bits.OnesCount(n & (north | south))
		d := bits.OnesCount(n & diagonals)
		t[LL][n] = directionalContext(h, v, d)
		t[LH][n] = directionalContext(h, v, d)
		t[HL][n] = directionalContext(v, h, d)
		t[HH][n] = diagonalContexts[d][min(h+v, 2)]
	}
}

// directionalContext returns the context for the numbers of significant neighbours along
// a sub-band's low-pass direction, across it, and on the diagonals.
func directionalContext(along, across, diagonal int) uint8 {
	switch {
	case along == 2:
		return 8
	case along == 1 && across > 0:
		return 7
	case along == 1:
		return uint8(5 + min(diagonal, 1))
	case across > 0:
		return uint8(2 + across)
	}
	return uint8(min(diagonal, 2))
}

// signIndex packs the four direct neighbours, each one's sign just below its significance.
func signIndex(significant, negative uint64) uint64 {
	return significant&cross | (negative&cross)>>1
}

// signContexts is Tables D.2 and D.3 by [signIndex]: the context, and in bit 7 whether the sign is inverted.
var signContexts = func() (t [(cross | cross>>1) + 1]uint8) {
	for n := range subsets(cross | cross>>1) {
		// contribution is 1 for a positive neighbour, −1 for a negative one, and 0 for one that is not significant.
		contribution := func(side uint) int {
			return bits.OnesCount(n&side) * (1 - 2*bits.OnesCount(n&(side>>1)))
		}
		h := max(-1, min(1, contribution(west)+contribution(east)))
		v := max(-1, min(1, contribution(north)+contribution(south)))
		k := 3*h + v
		if k < 0 {
			t[n] = uint8(signContext-k) | 1<<7
		} else {
			t[n] = uint8(signContext + k)
		}
	}
	return t
}()
