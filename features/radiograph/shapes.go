package radiograph

import "example.com/akin/internal/simd"

// batch is the number of patches that pass through the products together. Their values fit the first-level cache.
const batch = 24

// points passes the points of an image to visit, a batch at a time. Each row of the matrix
// holds a point, then that of the mirror image.
func (l *lexicon) points(w *workspace, g grids, visit func(simd.Matrix)) {
	var places [batch][2]float32
	patches, n := w.patches.Reuse(batch, patchLen), 0
	flush := func() {
		points := w.points.Reuse(n, 2*pointLen)
		w.rounded.SetAlike(patches.Block(0, 0, n, patchLen))
		l.project.Apply(points, &w.rounded)
		for i, place := range places[:n] {
			point := (*[2 * pointLen]float32)(points.Row(i))
			point[pointX], point[pointLen+pointX] = place[0], -place[0]
			point[pointY], point[pointLen+pointY] = place[1], place[1]
		}
		visit(points)
		n = 0
	}
	for _, grid := range g {
		w.eachPatch(grid, func(roots []float32, gain, x, y float32) {
			if n == batch {
				flush()
			}
			simd.Scale(patches.Row(n), roots, gain)
			places[n] = [2]float32{placeWeight * x, placeWeight * y}
			n++
		})
	}
	flush()
}

// shapes sets the rows of out to the shape vectors of an image and of its mirror image.
//
// A shape vector is a first-order Fisher vector: for each word, how the points that belong to it
// deviate from it. Signed square roots keep a repeated pattern from ruling, and its length is 1.
func (l *lexicon) shapes(w *workspace, g grids, out simd.Matrix) {
	clear(w.sums.Reuse(2*pointLen, words).Data)
	sums := [2]simd.Matrix{w.sums.Block(0, 0, pointLen, words), w.sums.Block(pointLen, 0, pointLen, words)}
	l.points(w, g, func(both simd.Matrix) {
		shares := w.shares.Reuse(2*both.Rows, words)
		w.rounded.SetAlike(simd.MatrixOf(shares.Rows, pointLen, both.Data))
		l.affinity.Apply(shares, &w.rounded)
		simd.Softmax(shares)
		shares = simd.MatrixOf(both.Rows, 2*words, shares.Data)
		for i, sum := range sums {
			simd.AddCross(sum, both.Block(0, i*pointLen, both.Rows, pointLen), shares.Block(0, i*words, both.Rows, words))
		}
	})
	for i, sum := range sums {
		l.deviations(out.Row(i), sum)
	}
}

// deviations turns the weighted sum of each word's points, a column of sums, into a shape vector.
func (l *lexicon) deviations(shape []float32, sums simd.Matrix) {
	counts := (*[words]float32)(sums.Row(pointOne))
	for d := range pointOne {
		row, gain := (*[words]float32)(shape[d*words:]), 1/l.Spread[d]
		for k, sum := range (*[words]float32)(sums.Row(d)) {
			row[k] = (sum - counts[k]*l.Words[k][d]) * gain
		}
	}
	simd.SignedRoot(shape)
	simd.Scale(shape, shape, 1/sqrt(simd.Dot(shape, shape)+1e-12))
}
