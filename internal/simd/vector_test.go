package simd

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestDotDropsNoValueAtAnyLength(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(1, 1))
		for n := range 200 {
			a, b := normalFloats(r, n), normalFloats(r, n)
			got := Dot(a, b)
			want := exactDot(a, b)
			if !within(got, want, 1e-4) {
				t.Fatalf("length %d: got %v, want %v", n, got, want)
			}
		}
	})
}

func TestExpIsAccurateOverItsRange(t *testing.T) {
	src := make([]float32, 100_003)
	for i := range src {
		src[i] = -87.3 + 175.6*float32(i)/float32(len(src))
	}
	onEachPath(t, func(t *testing.T) {
		dst := make([]float32, len(src))
		Exp(dst, src)
		for i, x := range src {
			want := math.Exp(float64(x))
			if !within(dst[i], want, 4e-7*want) {
				t.Fatalf("exp(%v) = %v, want %v", x, dst[i], want)
			}
		}
	})
}

func TestExpDoesNotWrapPastItsRange(t *testing.T) {
	inf := float32(math.Inf(1))
	onEachPath(t, func(t *testing.T) {
		v := []float32{-inf, -200, 0, 200, inf, float32(math.NaN())}
		Exp(v, v)
		if [5]float32(v) != [5]float32{0, 0, 1, inf, inf} || !math.IsNaN(float64(v[5])) {
			t.Errorf("got %v", v)
		}
	})
}
