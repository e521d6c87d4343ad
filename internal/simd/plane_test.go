package simd

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestGradientsOfTwoNeighbouringDirectionsSumToThePixels(t *testing.T) {
	const n = 80
	r := rand.New(rand.NewPCG(8, 8))
	above := normalFloats(r, n)
	row := normalFloats(r, n+2)
	below := normalFloats(r, n)
	// The gradients of the first two pixels lie along an axis.
	below[0] = above[0]
	row[3] = row[1]
	onEachPath(t, func(t *testing.T) {
		out, _ := framed(r, Directions, n)
		Gradients(out, above, row, below)
		for x := range n {
			var dx, dy float64
			used := 0
			for d := range Directions {
				strength := float64(out.Row(d)[x])
				sin, cos := math.Sincos(2 * math.Pi * float64(d) / Directions)
				dx, dy = dx+strength*cos, dy+strength*sin
				if strength != 0 {
					used |= 1 << d
				}
				if strength < 0 {
					t.Fatalf("direction %d at %d is %v", d, x, strength)
				}
			}
			// The directions used are one, or two adjacent ones, or the last and the first.
			lowest := used & -used
			neighbours := used == 0x81 || used/lowest <= 3
			if !neighbours || !within((row[x+2]-row[x])/2, dx, 1e-6) || !within((below[x]-above[x])/2, dy, 1e-6) {
				t.Fatalf("at %d, the directions %08b sum to (%v, %v)", x, used, dx, dy)
			}
		}
	})
}

func TestSampleInterpolatesAndRepeatsTheEdge(t *testing.T) {
	r := rand.New(rand.NewPCG(9, 9))
	src, _ := framed(r, 20, 30)
	surface := func(x, y float64) float64 { return x + 3*y + x*y/8 } // bilinear, so interpolation is exact
	for y := range src.Rows {
		for x := range src.Cols {
			src.Row(y)[x] = float32(surface(float64(x), float64(y)))
		}
	}
	onEachPath(t, func(t *testing.T) {
		for range 50 {
			x := 50*r.Float64() - 10
			y := 40*r.Float64() - 10
			dx := r.NormFloat64()
			dy := r.NormFloat64()
			dst := make([]float32, 48)
			Sample(dst, src, float32(x), float32(y), float32(dx), float32(dy))
			for i, got := range dst {
				sx := min(max(x+float64(i)*dx, 0), 29)
				sy := min(max(y+float64(i)*dy, 0), 19)
				want := surface(sx, sy)
				if !within(got, want, 0.02) {
					t.Fatalf("step %d from (%v, %v) by (%v, %v): got %v, want %v", i, x, y, dx, dy, got, want)
				}
			}
		}
	})
}
