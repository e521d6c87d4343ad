package simd

import (
	"math/rand/v2"
	"testing"
)

func TestAPoolLeavesOutOnlyNegligibleShares(t *testing.T) {
	const negligible = 1
	onEachPath(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(4, 4))
		for rows := range 8 {
			points, _ := framed(r, rows, PoolPointLen)
			shares, _ := framed(r, rows, PoolWords)
			// The second pool shows whether anything is written beyond the first.
			var pools [2]Pool
			pools[0].Add(points, shares, negligible)
			pools[0].Add(points, shares, negligible)
			if pools[1] != (Pool{}) {
				t.Fatalf("%d points: the memory after the pool has changed", rows)
			}
			for word, sums := range &pools[0] {
				for d, got := range sums {
					var want float64
					for i := range rows {
						partner := min(i^1, rows-1)
						if max(shares.Row(i)[word], shares.Row(partner)[word]) > negligible {
							want += 2 * float64(shares.Row(i)[word]*points.Row(i)[d])
						}
					}
					if !within(got, want, 2e-5) {
						t.Fatalf("%d points, word %d, value %d: got %v, want %v", rows, word, d, got, want)
					}
				}
			}
		}
	})
}
