package radiograph

import "example.com/akin/internal/simd"

// batchSize is the number of patches that pass through the products together. Their values fit the first-level cache.
const batchSize = 24

// leastSquaredLength is added before a vector is scaled by its length, so that a blank image
// causes no division by zero.
const leastSquaredLength = 1e-12

// A cutoff is the share in a word up to which a point may be left out of that word's sum.
type cutoff float32

const (
	// everyShare is for a signature, which must match the one that is stored for the same image.
	everyShare cutoff = 0
	// largeShares leaves out three quarters of all shares. Cues move less by that than by being rounded to bytes.
	largeShares cutoff = 1e-4
)

// A patchSource gives the patches of an image, as eachPatch describes them.
type patchSource interface {
	visitPatches(w *workspace, visit func(roots []float32, gain, x, y float32))
}

func (g grids) visitPatches(w *workspace, visit func(roots []float32, gain, x, y float32)) {
	for _, grid := range g {
		w.eachPatch(grid, visit)
	}
}

// points turns the patches of an image into points, and passes them to visit a batch at a time. Each row of the matrix
// holds a point, and then the same patch's point in the mirror image.
func (v *preparedVocabulary) points(w *workspace, source patchSource, visit func(simd.Matrix)) {
	// The batch holds n patches, and the place of each.
	patches := w.patches.Reuse(batchSize, patchLen)
	var places [batchSize]struct{ x, y float32 }
	n := 0
	flush := func() {
		points := w.points.Reuse(n, 2*pointLen)
		w.rounded.SetAlike(patches.Block(0, 0, n, patchLen))
		v.project.Apply(points, &w.rounded)
		for i, place := range places[:n] {
			both := (*[2 * pointLen]float32)(points.Row(i))
			both[pointX] = place.x
			both[pointY] = place.y
			both[pointLen+pointX] = -place.x
			both[pointLen+pointY] = place.y
		}
		visit(points)
		n = 0
	}
	source.visitPatches(w, func(roots []float32, gain, x, y float32) {
		if n == batchSize {
			flush()
		}
		simd.Scale(patches.Row(n), roots, gain)
		place := &places[n]
		place.x = placeWeight * x
		place.y = placeWeight * y
		n++
	})
	flush()
}

// shapes sets the two rows of out to the shape vectors of an image and of its mirror image.
//
// A shape vector is a first-order Fisher vector: for each word, how the points that belong to it deviate from it.
// Its values are signed square roots, so that a repeated pattern does not dominate, and its length is 1.
func (v *preparedVocabulary) shapes(w *workspace, source patchSource, counted cutoff, out simd.Matrix) {
	// There is a pool for the image, and one for its mirror image.
	clear(w.pools[:])
	v.points(w, source, func(both simd.Matrix) {
		// The shares are computed with each point in a row of its own.
		patches := both.Rows
		shares := w.shares.Reuse(2*patches, words)
		w.rounded.SetAlike(simd.MatrixOf(2*patches, pointLen, both.Data))
		v.affinity.Apply(shares, &w.rounded)
		simd.Softmax(shares)

		// They are then read with a row for each patch again, as the points are.
		bothShares := simd.MatrixOf(patches, 2*words, shares.Data)
		for i := range w.pools {
			ownPoints := both.Block(0, i*pointLen, patches, pointLen)
			ownShares := bothShares.Block(0, i*words, patches, words)
			w.pools[i].Add(ownPoints, ownShares, float32(counted))
		}
	})
	for i := range w.pools {
		v.deviations(out.Row(i), &w.pools[i])
	}
}

// deviations fills in a shape vector from the weighted sum of each word's points.
func (v *preparedVocabulary) deviations(shape []float32, pool *simd.Pool) {
	for d := range pointDims {
		row := (*[words]float32)(shape[d*words:])
		gain := 1 / v.Spread[d]
		for k := range row {
			// Every point ends in a constant 1, so that sum counts the word's points.
			count := pool[k][pointOne]
			row[k] = (pool[k][d] - count*v.Words[k][d]) * gain
		}
	}
	simd.SignedRoot(shape)
	length := sqrt(simd.Dot(shape, shape) + leastSquaredLength)
	simd.Scale(shape, shape, 1/length)
}
