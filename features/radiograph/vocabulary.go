package radiograph

import (
	_ "embed"
	"encoding/binary"
	"sync"

	"example.com/akin/internal/simd"
)

//go:generate go test -run TestVocabularyIsFittedToGeneratedImages -update

// A patch becomes a point: its principal components, its place in the image, and a constant 1.
const (
	components = 45
	pointX     = components
	pointY     = components + 1
	pointOne   = components + 2
	pointLen   = components + 3

	// placeWeight scales a point's place against its components, whose variances sum to 1.
	placeWeight = 1.2

	words = 128
	// shapeLen is the length of a shape vector.
	shapeLen = words * pointOne
)

// A vocabulary is a set of typical points, the words. It is fitted to generated images alone.
type vocabulary struct {
	// Projection and Offset map a patch to its components.
	Projection [components][patchLen]float32
	Offset     [components]float32
	Words      [words][pointOne]float32
	// Spread is the deviation of points from their nearest word, in each dimension.
	Spread [pointOne]float32
}

//go:embed vocabulary.bin
var vocabularyFile []byte

// A lexicon is a vocabulary laid out for the matrix kernels.
type lexicon struct {
	*vocabulary
	// project maps a patch to its point and, next to it, to the point of its mirror image.
	project *simd.Packed
	offset  []float32
	// affinity maps a point to the log of its share in each word.
	affinity *simd.Packed
}

var builtinLexicon = sync.OnceValue(func() *lexicon {
	v := new(vocabulary)
	if _, err := binary.Decode(vocabularyFile, binary.LittleEndian, v); err != nil {
		panic("radiograph: vocabulary.bin does not fit the code; run go generate")
	}
	return v.lexicon()
})

func (v *vocabulary) lexicon() *lexicon {
	project, offset := simd.NewMatrix(2*pointLen, patchLen), make([]float32, 2*pointLen)
	for c := range components {
		for i, weight := range v.Projection[c] {
			project.Row(c)[i], project.Row(pointLen + c)[mirroredIndex(i)] = weight, weight
		}
		offset[c], offset[pointLen+c] = v.Offset[c], v.Offset[c]
	}
	offset[pointOne], offset[pointLen+pointOne] = 1, 1

	// Each word is a Gaussian of twice the points' variance, so that neighbouring words share a point.
	sharpness := 0.5 * pointOne / simd.Dot(v.Spread[:], v.Spread[:])
	affinity := simd.NewMatrix(words, pointLen)
	for k, word := range &v.Words {
		for i, value := range word {
			affinity.Row(k)[i] = sharpness * value
		}
		affinity.Row(k)[pointOne] = -sharpness * simd.Dot(word[:], word[:]) / 2
	}
	return &lexicon{v, simd.Pack(project), offset, simd.Pack(affinity)}
}

// points passes the points of an image to visit, a row of patches at a time. Each row of the
// matrix holds a point, then that of the mirror image.
func (l *lexicon) points(p plane, visit func(simd.Matrix)) {
	for _, side := range cellGrids {
		var points simd.Matrix
		patches(cells(p, side), func(row simd.Matrix, height float32) {
			if points.Rows == 0 {
				points = simd.NewMatrix(row.Rows, 2*pointLen)
			}
			simd.Mul(points, row, l.project, l.offset)
			for i := range points.Rows {
				point, x := points.Row(i), placeWeight*centred(i, points.Rows)
				point[pointX], point[pointLen+pointX] = x, -x
				point[pointY], point[pointLen+pointY] = placeWeight*height, placeWeight*height
			}
			visit(points)
		})
	}
}

// shapes returns the shape vector of an image and, if n is 2, that of its mirror image.
//
// A shape vector is a first-order Fisher vector: for each word, how the points that belong to it
// deviate from it. Signed square roots keep a repeated pattern from ruling, and its length is 1.
func (l *lexicon) shapes(p plane, n int) [][]float32 {
	sums := make([]simd.Matrix, n)
	for i := range sums {
		sums[i] = simd.NewMatrix(pointLen, words)
	}
	const longestRow = 2 * 32 // cells in the finest grid at maxAspect
	shareRoom, turnedRoom := make([]float32, longestRow*words), make([]float32, longestRow*pointLen)
	var packed simd.Packed
	l.points(p, func(both simd.Matrix) {
		shares, turned := simd.MatrixOf(both.Rows, words, shareRoom), simd.MatrixOf(pointLen, both.Rows, turnedRoom)
		for i, sum := range sums {
			points := both.Block(0, i*pointLen, both.Rows, pointLen)
			simd.Mul(shares, points, l.affinity, nil)
			for j := range points.Rows {
				simd.Softmax(shares.Row(j))
				for d, v := range points.Row(j) {
					turnedRoom[d*points.Rows+j] = v
				}
			}
			packed.SetTransposed(shares)
			simd.MulAdd(sum, turned, &packed)
		}
	})
	shapes := make([][]float32, n)
	for i, sum := range sums {
		shapes[i] = l.deviations(sum)
	}
	return shapes
}

// deviations turns the weighted sum of each word's points, a column of sums, into a shape vector.
func (l *lexicon) deviations(sums simd.Matrix) []float32 {
	shape, counts := make([]float32, shapeLen), sums.Row(pointOne)
	for d := range pointOne {
		for k, sum := range sums.Row(d) {
			v := (sum - counts[k]*l.Words[k][d]) / l.Spread[d]
			shape[d*words+k] = v / sqrt(abs(v)+1e-12)
		}
	}
	normalise(shape)
	return shape
}

// normalise scales v to length 1, unless it is all zeros.
func normalise(v []float32) {
	gain := 1 / sqrt(simd.Dot(v, v)+1e-12)
	for i := range v {
		v[i] *= gain
	}
}
