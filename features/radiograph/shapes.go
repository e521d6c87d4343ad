package radiograph

import "example.com/akin/internal/simd"

// batchSize is the number of patches that pass through the products together. Their values fit the first-level cache.
const batchSize = 24

// leastSquaredLength is added before a vector is scaled by its length, so that a blank image
// causes no division by zero.
const leastSquaredLength = 1e-12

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
func (v *preparedVocabulary) shapes(w *workspace, source patchSource, out simd.Matrix) {
	// sums has a matrix for the image and one for its mirror image. Each has a column for each word, which sums the
	// points by their share in that word.
	clear(w.sums.Reuse(2*pointLen, words).Data)
	sums := [2]simd.Matrix{w.sums.Block(0, 0, pointLen, words), w.sums.Block(pointLen, 0, pointLen, words)}
	v.points(w, source, func(both simd.Matrix) {
		// The shares are computed with each point in a row of its own.
		patches := both.Rows
		shares := w.shares.Reuse(2*patches, words)
		w.rounded.SetAlike(simd.MatrixOf(2*patches, pointLen, both.Data))
		v.affinity.Apply(shares, &w.rounded)
		simd.Softmax(shares)

		// They are then read with a row for each patch again, as the points are.
		bothShares := simd.MatrixOf(patches, 2*words, shares.Data)
		for i, sum := range sums {
			points := both.Block(0, i*pointLen, patches, pointLen)
			simd.AddCross(sum, points, bothShares.Block(0, i*words, patches, words))
		}
	})
	for i, sum := range sums {
		v.deviations(out.Row(i), sum)
	}
}

// deviations fills in a shape vector from the weighted sum of each word's points, which is a column of sums.
func (v *preparedVocabulary) deviations(shape []float32, sums simd.Matrix) {
	// Every point ends in a constant 1, so that row of the sums counts each word's points.
	counts := (*[words]float32)(sums.Row(pointOne))
	for d := range pointDims {
		row := (*[words]float32)(shape[d*words:])
		gain := 1 / v.Spread[d]
		for k, sum := range (*[words]float32)(sums.Row(d)) {
			row[k] = (sum - counts[k]*v.Words[k][d]) * gain
		}
	}
	simd.SignedRoot(shape)
	length := sqrt(simd.Dot(shape, shape) + leastSquaredLength)
	simd.Scale(shape, shape, 1/length)
}
