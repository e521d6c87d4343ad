package simd

//go:generate go run ./gen -out pool_amd64.s -stubs pool_amd64.go -pkg simd pool

// The kernels of a [Pool] keep two points in registers, so its sizes are fixed.
const (
	PoolWords    = 128
	PoolPointLen = 48
)

type (
	poolPoint  = [PoolPointLen]float32
	poolShares = [PoolWords]float32
)

// A Pool holds a weighted sum of points for each word of a vocabulary.
type Pool [PoolWords]poolPoint

// Add adds each row of points to every word, weighted by the point's share in that word, which is in the same row of
// shares.
//
// It takes the points in pairs, and skips a word in which neither has a share above negligible. That pays if most
// shares are negligible, and if neighbouring points have theirs in the same words.
func (p *Pool) Add(points, shares Matrix, negligible float32) {
	checkLengths(points.Cols, PoolPointLen)
	checkLengths(shares.Cols, PoolWords)
	checkLengths(points.Rows, shares.Rows)
	for i := 0; i < points.Rows; i += 2 {
		a := (*poolPoint)(points.Row(i))
		aShares := (*poolShares)(shares.Row(i))
		if i+1 == points.Rows {
			p.addPair(a, a, aShares, new(poolShares), negligible)
			break
		}
		b := (*poolPoint)(points.Row(i + 1))
		bShares := (*poolShares)(shares.Row(i + 1))
		p.addPair(a, b, aShares, bShares, negligible)
	}
}

func (p *Pool) addPair(a, b *poolPoint, aShares, bShares *poolShares, negligible float32) {
	switch {
	case active >= avx2:
		poolPairAVX2(&p[0], a, b, aShares, bShares, negligible)
	case active == neon:
		poolPairNEON(&p[0], a, b, aShares, bShares, negligible)
	default:
		for word := range p {
			aShare, bShare := aShares[word], bShares[word]
			if aShare <= negligible && bShare <= negligible {
				continue
			}
			sum := &p[word]
			for d := range sum {
				sum[d] += aShare*a[d] + bShare*b[d]
			}
		}
	}
}
