package tagger

import (
	"image"

	"example.com/akin/features/radiograph"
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
func Describe(img *image.Gray, encoder Embedder) Case {
	c := Case{Signature: radiograph.Describe(img)}
	if encoder != nil {
		c.Embedding = encoder.Embed(img)
	}
	return c
}

// Shortlist is how many of the cases nearest by Key a search passes to Rerank.
const Shortlist = 100

// Rerank returns the distance from the query to each candidate, which is 0 for the same image.
// Any of them may lack an embedding or a belief.
func Rerank(query Case, candidates []Case) []float64 {
	distances := make([]float64, len(candidates))
	for i := range candidates {
		distances[i] = query.Signature.Distance(&candidates[i].Signature)
	}
	return distances
}
