package tagger

import (
	"example.com/akin/features/internal/algebra"
	"example.com/akin/features/irma"
)

// These settle when a partial code is completed from the landmarks whose codes refine it, the candidates.
const (
	// completionVoters is the number of nearest candidates that must agree on a position.
	completionVoters = 3
	// leastCandidates is how many candidates there must be. A few corrections may all be of one view by chance. By
	// Laplace's rule of succession, after 18 that agree the chance of an exception is a twentieth.
	leastCandidates = 18
	// maxCandidateDistance is how far a sample may be from the nearest candidate, as a multiple of how far that
	// candidate is from its own neighbours.
	maxCandidateDistance = 1.25
)

// completeLabels returns the samples' codes, with the open positions filled in on which the nearest
// landmarks that state more agree. Without it, a header that names no view would teach that its image
// has none of the views of other headers.
//
// The kernels are the even and the odd one, whose sum tells left from right.
func completeLabels(al *algebra.Algebra, samples []sample, landmarks []int, even, odd algebra.Tall) []irma.Code {
	c := completer{samples: samples, landmarks: landmarks, even: even, odd: odd}
	for l, i := range landmarks {
		c.oddWithItself = append(c.oddWithItself, odd.Row(i)[l])
	}
	candidates := map[irma.Code][]int{}
	for _, s := range samples {
		if _, listed := candidates[s.Code]; !listed {
			candidates[s.Code] = c.landmarksRefining(s.Code)
		}
	}
	codes := make([]irma.Code, len(samples))
	al.EachBlock(len(samples), func(first, rows int) {
		for i := first; i < first+rows; i++ {
			codes[i] = c.complete(i, candidates[samples[i].Code])
		}
	})
	return codes
}

// A completer holds the arguments of completeLabels.
type completer struct {
	samples []sample
	// landmarks holds the index in samples of each landmark.
	landmarks []int
	// The kernels have a row for each sample and a column for each landmark.
	even, odd algebra.Tall
	// oddWithItself has the odd kernel between each landmark and itself.
	oddWithItself []float32
}

// landmarksRefining returns the numbers of the landmarks whose codes state all that a code does, and more.
func (c *completer) landmarksRefining(code irma.Code) (found []int) {
	for l, i := range c.landmarks {
		if refines(c.samples[i].Code, code) {
			found = append(found, l)
		}
	}
	return found
}

// complete returns what the candidates nearest to sample i agree on. If the candidates are too few or too far away, it
// returns the sample's own code.
func (c *completer) complete(i int, candidates []int) irma.Code {
	if len(candidates) < leastCandidates {
		return c.samples[i].Code
	}
	distances := c.distances(i, candidates)
	voters := nearest(distances, completionVoters, nil)
	closest := c.landmarks[candidates[voters[0]]]

	// The closest candidate is its own nearest neighbour, so one more is asked for.
	fromClosest := c.distances(closest, candidates)
	neighbours := nearest(fromClosest, completionVoters+1, nil)
	neighbourDistance := fromClosest[neighbours[completionVoters]]
	if distances[voters[0]] > maxCandidateDistance*neighbourDistance {
		return c.samples[i].Code
	}

	agreed := c.samples[closest].Code
	for _, n := range voters {
		voter := c.landmarks[candidates[n]]
		agreed = agreed.Common(c.samples[voter].Code)
	}
	return agreed
}

// distances returns how far sample i is from each candidate: by how much the sum of the two kernels between them falls
// short of that between the candidate and itself, where the even kernel is 1.
func (c *completer) distances(i int, candidates []int) []float32 {
	distances := make([]float32, len(candidates))
	even := c.even.Row(i)
	odd := c.odd.Row(i)
	for n, l := range candidates {
		distances[n] = 1 - even[l] + c.oddWithItself[l] - odd[l]
	}
	return distances
}
