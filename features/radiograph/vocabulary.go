package radiograph

import (
	_ "embed"
	"encoding/binary"
	"sync"

	"example.com/akin/internal/simd"
)

// A point is the short description of a patch: its principal components, its place in the image, and a constant 1.
const (
	components = 45
	// These are the indexes of the place and of the constant.
	pointX   = components
	pointY   = components + 1
	pointOne = components + 2
	// pointDims is the number of a point's values without the constant, and pointLen that with it.
	pointDims = components + 2
	pointLen  = components + 3

	// placeWeight scales a point's place against its components, whose variances sum to 1.
	placeWeight = 1.2

	// words is the number of visual words in the vocabulary.
	words = 128
	// shapeLen is the length of a shape vector.
	shapeLen = words * pointDims
)

// A vocabulary is a set of typical points, the visual words. It is fitted to generated images alone, by
// TestVocabularyIsFittedToGeneratedImages. No two fits give the same words, so a new fit needs a new SignatureVersion.
type vocabulary struct {
	// Projection and Offset map a patch to its components.
	Projection [components][patchLen]float32
	Offset     [components]float32
	Words      [words][pointDims]float32
	// Spread is the deviation of points from their nearest word, in each dimension.
	Spread [pointDims]float32
}

//go:embed vocabulary.bin
var vocabularyFile []byte

// A preparedVocabulary is a vocabulary laid out for the matrix kernels.
type preparedVocabulary struct {
	*vocabulary
	// project maps a patch to its point and, next to it, to the point of its mirror image.
	project *simd.Linear
	// affinity maps a point to the log of its share in each word.
	affinity *simd.Linear
}

// builtinVocabulary returns the vocabulary in vocabulary.bin.
var builtinVocabulary = sync.OnceValue(func() *preparedVocabulary {
	v := new(vocabulary)
	if _, err := binary.Decode(vocabularyFile, binary.LittleEndian, v); err != nil {
		panic("radiograph: vocabulary.bin does not fit the code")
	}
	return v.prepared()
})

func (v *vocabulary) prepared() *preparedVocabulary {
	return &preparedVocabulary{vocabulary: v, project: v.projectionMap(), affinity: v.affinityMap()}
}

// projectionMap returns the map from a patch to both of its points. It leaves their places at 0.
func (v *vocabulary) projectionMap() *simd.Linear {
	weights := simd.NewMatrix(2*pointLen, patchLen)
	bias := make([]float32, 2*pointLen)
	for c := range components {
		own := weights.Row(c)
		mirrored := weights.Row(pointLen + c)
		for i, weight := range v.Projection[c] {
			own[i] = weight
			mirrored[mirroredIndex(i)] = weight
		}
		bias[c] = v.Offset[c]
		bias[pointLen+c] = v.Offset[c]
	}
	bias[pointOne] = 1
	bias[pointLen+pointOne] = 1
	return simd.NewLinear(weights, bias)
}

// affinityMap returns the map from a point to its log-likelihood under each word, but for a term that all words share.
func (v *vocabulary) affinityMap() *simd.Linear {
	// Each word is a Gaussian of twice the points' variance, so that neighbouring words share a point.
	precision := 0.5 * pointDims / simd.Dot(v.Spread[:], v.Spread[:])
	weights := simd.NewMatrix(words, pointLen)
	bias := make([]float32, words)
	for k, word := range &v.Words {
		for i, value := range word {
			weights.Row(k)[i] = precision * value
		}
		bias[k] = -precision * simd.Dot(word[:], word[:]) / 2
	}
	return simd.NewLinear(weights, bias)
}
