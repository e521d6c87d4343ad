package simd

import "testing"

func TestBlockDistanceCountsEveryByteInBothDirections(t *testing.T) {
	var a, b [32]byte
	for i := range a {
		a[i] = byte(i % 2 * 255)
		b[i] = byte(i)
	}
	// The even bytes differ by i, and the odd ones by 255 − i.
	const want = 16*15 + 16*255 - 16*16
	onEachPath(t, func(t *testing.T) {
		got, back := BlockDistance(&a, &b), BlockDistance(&b, &a)
		if got != want || back != want {
			t.Errorf("got %d and %d, want %d", got, back, want)
		}
	})
}
