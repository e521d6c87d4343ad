package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSketchDistancesKeepTheirOrderAndDoNotOverflow(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	sketches := make([][32]int8, 43)
	for j := range 32 {
		for i := range sketches {
			sketches[i][j] = int8(r.Int())
		}
		sketches[0][j] = -128
		sketches[1][j] = 127
	}
	onEachPath(t, func(t *testing.T) {
		for n := range sketches {
			query := &sketches[len(sketches)-1-n]
			out := make([]uint32, n)
			SketchDistances(out, query, sketches[:n])
			for i, got := range out {
				want := 0
				for j, v := range sketches[i] {
					d := min(max(int(v)-int(query[j]), -127), 127)
					want += d * d
				}
				if int(got) != want {
					t.Fatalf("sketch %d of %d: got %d, want %d", i, n, got, want)
				}
			}
		}
	})
}

func TestBelowListsWhatALoopFinds(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	values := make([]uint32, 2051)
	for i := range values {
		values[i] = r.Uint32()
	}
	values[3] = 0
	values[4] = math.MaxUint32
	onEachPath(t, func(t *testing.T) {
		for _, n := range []int{0, 7, 8, 9, len(values)} {
			for _, bound := range []uint32{0, 1, values[5], 1 << 24, 1 << 31, math.MaxUint32} {
				var want []uint16
				for i, v := range values[:n] {
					if v < bound {
						want = append(want, uint16(i))
					}
				}
				indices := make([]uint16, n+8)
				got := Below(indices[:n], values[:n], bound)
				if !slices.Equal(got, want) || slices.Max(indices[n:]) != 0 {
					t.Fatalf("%d values below %d: got %v, want %v, and beyond the end %v", n, bound, got, want, indices[n:])
				}
			}
		}
	})
}
