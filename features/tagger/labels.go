package tagger

import (
	"slices"

	"example.com/akin/features/irma"
	"example.com/akin/internal/simd"
)

// wrongRates are the shares of headers, and of a person's labels, that have nothing to do with their
// image. Such a label is taken to have been drawn at random from all labels.
type wrongRates struct{ header, trusted float64 }

// usualWrongRates hold until the data tell otherwise.
var usualWrongRates = wrongRates{header: 0.1, trusted: 0.002}

// A suspicionTally estimates wrongRates from the suspicions of labels.
type suspicionTally struct{ header, trusted struct{ sum, count float64 } }

func (t *suspicionTally) add(l label, suspicion float64) {
	tally := &t.header
	if l.trusted {
		tally = &t.trusted
	}
	tally.sum, tally.count = tally.sum+suspicion, tally.count+1
}

func (t *suspicionTally) rates() wrongRates {
	const priorLabels, greatest = 20, 0.4
	return wrongRates{
		header:  min((t.header.sum+priorLabels*usualWrongRates.header)/(t.header.count+priorLabels), greatest),
		trusted: min((t.trusted.sum+priorLabels*usualWrongRates.trusted)/(t.trusted.count+priorLabels), greatest),
	}
}

// credibleRate is the wrong rate below which the model's own mistakes may explain the estimate.
// Labels are then taken as they are.
const credibleRate = 0.04

// doubtful tells whether enough labels of l's kind are wrong for the model to overrule any.
func (r wrongRates) doubtful(l label) bool { return r.of(l) >= credibleRate }

// of returns the rate that applies to a label.
func (r wrongRates) of(l label) float64 {
	if l.trusted {
		return r.trusted
	}
	return r.header
}

// A label is a sample's class, with what is needed to doubt it.
type label struct {
	class   int
	trusted bool
	// share is the share of all labels that are of this class.
	share float64
}

// suspicion returns the probability that the label was drawn at random, given the held-out
// probability of each class.
func (l label) suspicion(p []float64, rates wrongRates) float64 {
	wrongRate := rates.of(l)
	likelihood := p[l.class]
	if likelihood == 0 {
		// No other group has the class. It is the more plausible, the less another one fits.
		likelihood = 2 * l.share * (1 - slices.Max(p))
	}
	random := wrongRate * l.share
	return random / (random + (1-wrongRate)*likelihood)
}

// completeLabels returns the samples' codes, with the open positions filled in on which the nearest
// landmarks that state more agree. Without it, a header that names no view would teach that its image
// has none of the views of other headers.
//
// The kernels are the even and the odd one, whose sum tells left from right.
func completeLabels(al *algebra, samples []sample, landmarks []int, even, odd simd.Matrix) []irma.Code {
	const (
		witnesses = 3
		// quorum is how many fuller codes it takes. A few corrections may all be of one view by
		// chance; by Laplace's rule, 18 that agree make a twentieth of exceptions the most to expect.
		quorum = 18
		// leeway is how much less alike than its own kind a witness may find a sample.
		leeway = 1.25
	)
	codes, finer := make([]irma.Code, len(samples)), map[irma.Code][]int{}
	for i, s := range samples {
		if codes[i] = s.Code; finer[s.Code] == nil {
			finer[s.Code] = landmarksWhere(samples, landmarks, func(code irma.Code) bool { return refines(code, s.Code) })
		}
	}
	// unlike returns how far sample i is from each of some landmarks.
	unlike := func(i int, some []int) []float32 {
		distances := make([]float32, len(some))
		for n, l := range some {
			distances[n] = 1 - even.Row(i)[l] + odd.Row(landmarks[l])[l] - odd.Row(i)[l]
		}
		return distances
	}
	al.eachBlock(len(samples), func(first, rows int) {
		for i := first; i < first+rows; i++ {
			candidates := finer[samples[i].Code]
			if len(candidates) < quorum {
				continue
			}
			distances := unlike(i, candidates)
			order := nearest(distances, witnesses, nil)
			closest := landmarks[candidates[order[0]]]
			// The closest witness is its own nearest landmark, hence one more.
			kin := unlike(closest, candidates)
			if distances[order[0]] > leeway*kin[nearest(kin, witnesses+1, nil)[witnesses]] {
				continue
			}
			codes[i] = samples[closest].Code
			for _, n := range order {
				codes[i] = codes[i].Common(samples[landmarks[candidates[n]]].Code)
			}
		}
	})
	return codes
}

// landmarksWhere returns the numbers of the landmarks whose code passes a test. It is never nil.
func landmarksWhere(samples []sample, landmarks []int, test func(irma.Code) bool) []int {
	found := []int{}
	for l, i := range landmarks {
		if test(samples[i].Code) {
			found = append(found, l)
		}
	}
	return found
}
