package tagger

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// An embeddingScale maps embeddings to bytes.
type embeddingScale struct {
	Encoder string
	Centre  []float32
	Gain    float32
}

// maxEmbedding is the longest embedding.
const maxEmbedding = 1 << 14

// ErrNoEmbedding says that a model was trained with an encoder, and an image came without its embedding.
var ErrNoEmbedding = errors.New("the model needs an embedding")

func fitEmbeddingScale(encoder string, samples []sample) (*embeddingScale, error) {
	s := &embeddingScale{Encoder: encoder, Centre: make([]float32, len(samples[0].embedding))}
	for _, sample := range samples {
		if err := s.check(sample.embedding); err != nil {
			return nil, fmt.Errorf("example %s: %w", sample.ID, err)
		}
		for i, v := range sample.embedding {
			s.Centre[i] += v / float32(len(samples))
		}
	}
	farthest := float32(1e-6)
	for _, sample := range samples {
		for i, v := range sample.embedding {
			farthest = max(farthest, v-s.Centre[i], s.Centre[i]-v)
		}
	}
	s.Gain = math.MaxInt8 / farthest
	return s, nil
}

func (s *embeddingScale) check(embedding []float32) error {
	switch {
	case len(embedding) == 0:
		return fmt.Errorf("%w by the encoder %s, and the image has none", ErrNoEmbedding, s.Encoder)
	case len(embedding) != len(s.Centre) || len(embedding) > maxEmbedding:
		return fmt.Errorf("%w of %d values by the encoder %s, not one of %d", ErrNoEmbedding, min(len(s.Centre), maxEmbedding), s.Encoder, len(embedding))
	case slices.ContainsFunc(embedding, func(v float32) bool { return !(math.Abs(float64(v)) < 1e30) }):
		return fmt.Errorf("%w of finite values by the encoder %s", ErrNoEmbedding, s.Encoder)
	}
	return nil
}

func (s *embeddingScale) narrow(embedding []float32) ([]int8, error) {
	if err := s.check(embedding); err != nil {
		return nil, err
	}
	out := make([]int8, len(embedding))
	for i, v := range embedding {
		out[i] = int8(math.Round(float64(min(max((v-s.Centre[i])*s.Gain, -math.MaxInt8), math.MaxInt8))))
	}
	return out, nil
}
