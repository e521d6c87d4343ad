package radiograph

import (
	_ "embed"
	"encoding/binary"
	"sync"

	"example.com/akin/internal/simd"
)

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

// A vocabulary is a set of typical points, the words. It is fitted to generated images alone,
// by TestVocabularyIsFittedToGeneratedImages. No two fits give the same words, so a new one is a new format.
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
	project *simd.Linear
	// affinity maps a point to the log of its share in each word.
	affinity *simd.Linear
}

var builtinLexicon = sync.OnceValue(func() *lexicon {
	v := new(vocabulary)
	if _, err := binary.Decode(vocabularyFile, binary.LittleEndian, v); err != nil {
		panic("radiograph: vocabulary.bin does not fit the code")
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
	affinity, bias := simd.NewMatrix(words, pointLen), make([]float32, words)
	for k, word := range &v.Words {
		for i, value := range word {
			affinity.Row(k)[i] = sharpness * value
		}
		bias[k] = -sharpness * simd.Dot(word[:], word[:]) / 2
	}
	return &lexicon{v, simd.NewLinear(project, offset), simd.NewLinear(affinity, bias)}
}
