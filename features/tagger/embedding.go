package tagger

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// An embeddingScale maps embeddings to signed bytes, which is what a regressor takes.
type embeddingScale struct {
	// Encoder is the name of the encoder that made the embeddings.
	Encoder string
	// Centre is the mean embedding of the training examples, which is subtracted first.
	Centre []float32
	// Gain then makes the training value that is farthest from the centre fill a byte.
	Gain float32
}

const (
	// maxEmbeddingLen is the most values that an embedding may have.
	maxEmbeddingLen = 1 << 14
	// maxEmbeddingValue is the size from which a value is refused as if it were infinite.
	maxEmbeddingValue = 1e30
)

// ErrNoEmbedding says that a model was trained with an encoder, and an image came without its embedding.
var ErrNoEmbedding = errors.New("the model needs an embedding")

// fitEmbeddingScale checks the samples' embeddings, and finds their centre and gain.
func fitEmbeddingScale(encoder string, samples []sample) (*embeddingScale, error) {
	s := &embeddingScale{Encoder: encoder, Centre: make([]float32, len(samples[0].stored.embedding.All()))}
	for _, sample := range samples {
		embedding := sample.stored.embedding.All()
		if err := s.check(embedding); err != nil {
			return nil, fmt.Errorf("example %s: %w", sample.ID, err)
		}
		for i, v := range embedding {
			s.Centre[i] += v / float32(len(samples))
		}
	}
	// The search starts just above zero, so that identical embeddings still give a finite gain.
	farthest := float32(1e-6)
	for _, sample := range samples {
		for i, v := range sample.stored.embedding.All() {
			farthest = max(farthest, v-s.Centre[i], s.Centre[i]-v)
		}
	}
	s.Gain = math.MaxInt8 / farthest
	return s, nil
}

// check reports an error that wraps ErrNoEmbedding if an embedding is missing or does not fit the scale.
func (s *embeddingScale) check(embedding []float32) error {
	// The comparison is negated so that NaN counts too.
	isNotFinite := func(v float32) bool { return !(math.Abs(float64(v)) < maxEmbeddingValue) }
	switch {
	case len(embedding) == 0:
		return fmt.Errorf("%w by the encoder %s, and the image has none", ErrNoEmbedding, s.Encoder)
	case len(embedding) != len(s.Centre) || len(embedding) > maxEmbeddingLen:
		want, got := min(len(s.Centre), maxEmbeddingLen), len(embedding)
		return fmt.Errorf("%w of %d values by the encoder %s, not one of %d", ErrNoEmbedding, want, s.Encoder, got)
	case slices.ContainsFunc(embedding, isNotFinite):
		return fmt.Errorf("%w of finite values by the encoder %s", ErrNoEmbedding, s.Encoder)
	}
	return nil
}

// quantise turns a checked embedding into bytes. A value beyond the range of the training examples is clamped.
func (s *embeddingScale) quantise(embedding []float32) []int8 {
	out := make([]int8, len(embedding))
	for i, v := range embedding {
		scaled := (v - s.Centre[i]) * s.Gain
		clamped := min(max(scaled, -math.MaxInt8), math.MaxInt8)
		out[i] = int8(math.Round(float64(clamped)))
	}
	return out
}
