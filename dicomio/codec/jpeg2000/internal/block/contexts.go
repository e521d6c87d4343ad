package block

import "math/bits"

// The contexts of T.800 Annex D. Those below signContext code significance.
const (
	signContext    = 9
	refineContext  = 14
	runContext     = 17
	uniformContext = 18
)

// The bits of a folded neighbourhood.
const (
	west      = 1 << 1
	east      = 1 << 4
	north     = 1 << 6
	south     = 1 << 8
	diagonals = 0b101_101
)

// significanceContexts is Table D.1, by orientation and folded neighbourhood.
var significanceContexts = func() (t [4][512]uint8) {
	for n := range uint(512) {
		h, v, d := bits.OnesCount(n&(west|east)), bits.OnesCount(n&(north|south)), bits.OnesCount(n&diagonals)
		t[LL][n] = directionalContext(h, v, d)
		t[LH][n] = directionalContext(h, v, d)
		t[HL][n] = directionalContext(v, h, d)
		t[HH][n] = [5][3]uint8{{0, 1, 2}, {3, 4, 5}, {6, 7, 7}, {8, 8, 8}, {8, 8, 8}}[d][min(h+v, 2)]
	}
	return t
}()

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
	return fold(significant&cross | negative&cross>>1)
}

// signContexts is Tables D.2 and D.3 by [signIndex]: the context, and in bit 7 whether the sign is inverted.
var signContexts = func() (t [512]uint8) {
	for n := range t {
		contribution := func(side int) int {
			return min(n&side, 1) * (1 - 2*min(n&(side>>1), 1))
		}
		h := max(-1, min(1, contribution(west)+contribution(east)))
		v := max(-1, min(1, contribution(north)+contribution(south)))
		if k := 3*h + v; k < 0 {
			t[n] = uint8(signContext-k) | 1<<7
		} else {
			t[n] = uint8(signContext + k)
		}
	}
	return t
}()
