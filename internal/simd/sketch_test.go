package simd

import (
	"math/rand/v2"
	"testing"
)

func TestSketchDistancesKeepTheirOrderAndDoNotOverflow(t *testing.T) {
	r, sketches := rand.New(rand.NewPCG(1, 2)), make([][32]int8, 43)
	for j := range 32 {
		for i := range sketches {
			sketches[i][j] = int8(r.Int())
		}
		sketches[0][j], sketches[1][j] = -128, 127
	}
	onEachPath(t, func(t *testing.T) {
		for n := range sketches {
			query, out := &sketches[len(sketches)-1-n], make([]uint32, n)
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
