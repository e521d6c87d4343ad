package tagger

import (
	"image"
	"math"

	"example.com/akin/features/radiograph"
	"example.com/akin/internal/simd"
)

// An Embedder is a pretrained encoder. Embed must be safe for concurrent use.
type Embedder interface {
	// Name identifies the weights. Embeddings under two names must not be compared.
	Name() string
	Embed(*image.Gray) []float32
}

// A Case is what search keeps of an image.
type Case struct {
	Signature radiograph.Signature
	// Embedding is nil without an encoder.
	Embedding []float32
	// Belief is copied from an Answer, and is nil without a model.
	Belief []byte
}

// Describe computes the Case of a working copy, all but its Belief. The encoder may be nil.
func Describe(view *radiograph.View, encoder Embedder) Case {
	c := Case{Signature: view.Signature()}
	if encoder != nil {
		c.Embedding = Embed(view, encoder)
	}
	return c
}

// Embed computes a Case's Embedding. It shows the encoder only the exposed field, so use it and not
// the encoder's own method.
func Embed(view *radiograph.View, encoder Embedder) []float32 {
	return encoder.Embed(view.Field())
}

// Shortlist is how many of the cases nearest by Key a search passes to Rerank.
const Shortlist = 100

// Rerank returns the distance from the query to each candidate, which is 0 for the same image.
// Any of them may lack an embedding or a belief.
//
// It is the distance between signatures, scaled by how far embeddings and beliefs agree. A missing
// one is replaced by a neutral guess, so that all candidates stay on one scale.
func Rerank(query Case, candidates []Case) []float64 {
	distances := make([]float64, len(candidates))
	for i := range candidates {
		c := &candidates[i]
		bySignature := query.Signature.Distance(&c.Signature)
		// Each factor is 1 for full agreement and about 2 for none, so unrelated images end up near 1.
		embeddingFactor := 1 + embeddingDistance(query.Embedding, c.Embedding, bySignature)
		beliefFactor := 2 - agreement(query.Belief, c.Belief)
		distances[i] = bySignature * embeddingFactor * beliefFactor / 4
	}
	return distances
}

// embeddingDistance is 0 for embeddings that point the same way and about 1 for those of unrelated
// radiographs. If they cannot be compared, it returns fallback.
func embeddingDistance(a, b []float32, fallback float64) float64 {
	// The embeddings of unrelated radiographs have a cosine of about ¾, which this gain turns into a distance of 1.
	const gain = 4
	if len(a) != len(b) {
		return fallback
	}
	lengths := math.Sqrt(float64(simd.Dot(a, a)) * float64(simd.Dot(b, b)))
	cosine := float64(simd.Dot(a, b)) / lengths
	// An embedding that is empty, all zeros or not finite makes the cosine NaN or infinite, which fails this test.
	if math.Abs(cosine) < 2 {
		return gain * max(0, 1-cosine)
	}
	return fallback
}
