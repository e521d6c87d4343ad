package relevance

import (
	"context"
	"slices"

	"example.com/akin/features/internal/algebra"
	"example.com/akin/features/radiograph"
	"example.com/akin/features/tagger"
	"example.com/akin/internal/simd"
)

const (
	// unwantedTarget is what an unwanted case should score, where a wanted one should score 1 and an average one 0.
	// It is small because a case can be unwanted in many ways, and its opposite need not be wanted.
	unwantedTarget = -0.2
	// feedbackRidge is the strength of the regularisation, for vectors of length 1.
	feedbackRidge = 0.5
	// feedbackWeight is the cost of each standard deviation by which a candidate's score is below the best.
	feedbackWeight = 0.5
)

// Feedback has the cases that a person has marked among the results of a search.
type Feedback struct{ Wanted, Unwanted []tagger.Case }

// Empty tells whether no case is marked.
func (f Feedback) Empty() bool { return len(f.Wanted)+len(f.Unwanted) == 0 }

// Key returns the key to draw a shortlist by. It lies halfway between the query's and the mean of the wanted cases'.
func (f Feedback) Key(query radiograph.Key) radiograph.Key {
	if len(f.Wanted) == 0 {
		return query
	}
	var key radiograph.Key
	for i := range key {
		var sum int
		for n := range f.Wanted {
			sum += int(f.Wanted[n].Signature.Key[i]) + int(query[i])
		}
		key[i] = byte((sum + len(f.Wanted)) / (2 * len(f.Wanted)))
	}
	return key
}

// Costs returns for each candidate how far it is from what sets the query and the wanted cases apart,
// both from the unwanted cases and from the average candidate.
func (f Feedback) Costs(ctx context.Context, query tagger.Case, candidates []tagger.Case) ([]float64, error) {
	marked := slices.Concat([]tagger.Case{query}, f.Wanted, f.Unwanted)
	targets := simd.NewMatrix(len(marked), 1)
	for i := range marked {
		targets.Data[i] = 1
		if i > len(f.Wanted) {
			targets.Data[i] = unwantedTarget
		}
	}

	s := fitScale(slices.Concat(marked, candidates))
	vectors := s.matrix(marked)
	al := algebra.New(ctx)
	whitener := al.Whitener(al.MulT(vectors, vectors), feedbackRidge)
	coefficients := al.Cross(whitener, al.Mul(whitener, targets))
	weights := al.Cross(coefficients, vectors).Row(0)
	if al.Err != nil {
		return nil, al.Err
	}

	negatedScores := make([]float64, len(candidates))
	vector := make([]float32, s.length())
	for i := range candidates {
		s.apply(vector, &candidates[i])
		negatedScores[i] = -float64(simd.Dot(weights, vector))
	}
	return Standardised(negatedScores, feedbackWeight), nil
}
