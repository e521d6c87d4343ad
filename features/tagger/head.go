package tagger

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// The head turns the regressors' scores into a probability for each class. It is a conditional
// logit: a class's log-odds are a weighted sum of a few pieces of evidence, and the weights are
// the same for all classes. So it can be fitted to held-out scores, rare classes included, and it
// decides how much each cue, each grouping and the mirror images count at this site.

// A class's row of evidence starts with these columns, which come from the labels.
const (
	// evidenceFrequency is the logarithm of the class's frequency.
	evidenceFrequency = iota
	// evidenceMirrorOnly is 1 if only the class's mirror image has been seen.
	evidenceMirrorOnly
	// evidenceFromLabels is the number of these columns.
	evidenceFromLabels
)

// The row goes on with these columns for each cue.
const (
	// evidenceScore is the class's score, pooled with that of its mirror image.
	evidenceScore = iota
	// evidenceRare is that score over the square root of the frequency, since ridge regression shrinks rare classes most.
	evidenceRare
	// evidenceUnpooled is how much of the score is the class's own, and not its mirror image's.
	evidenceUnpooled
	// evidenceFamily is the first of a column for each grouping, which holds the sum of the scores in the class's family.
	evidenceFamily
	// evidencePerCue is the number of these columns.
	evidencePerCue = evidenceFamily + len(groupings)
)

// A cueScores holds one cue's score for each class: the part that a mirror leaves alone, and the
// part that it negates, which is nil for an encoder.
type cueScores struct{ even, odd []float32 }

// evidence returns a row of evidence for each class. counts are the labels that the scores were
// learnt from; a class with none, and none of its mirror image, gets a nil row.
func (c *classes) evidence(cues []cueScores, counts []int) [][]float64 {
	n := len(c.Codes)
	width := evidenceFromLabels + len(cues)*evidencePerCue
	rows := slices.Collect(slices.Chunk(make([]float64, n*width), width))
	pooled := make([]float64, n)
	familySums := make([]float64, n)
	for q, cue := range cues {
		firstColumn := evidenceFromLabels + q*evidencePerCue
		for class, mirror := range c.mirror {
			// ownScore is this class's score for the image. mirrorScore is the mirror class's score for the mirrored
			// image, whose odd part has the other sign. Both are evidence for this class.
			ownScore := float64(cue.even[class])
			mirrorScore := float64(cue.even[mirror])
			if cue.odd != nil {
				ownScore += float64(cue.odd[class])
				mirrorScore -= float64(cue.odd[mirror])
			}
			pooled[class] = (ownScore + mirrorScore) / 2
			rows[class][firstColumn+evidenceScore] = pooled[class]
			rows[class][firstColumn+evidenceRare] = pooled[class] / math.Sqrt(c.frequency(class))
			rows[class][firstColumn+evidenceUnpooled] = (ownScore - mirrorScore) / 2
		}
		for k, families := range c.families {
			clear(familySums)
			for class, family := range families {
				familySums[family] += pooled[class]
			}
			for class, family := range families {
				rows[class][firstColumn+evidenceFamily+k] = familySums[family]
			}
		}
	}
	for class, mirror := range c.mirror {
		rows[class][evidenceFrequency] = math.Log(c.frequency(class))
		rows[class][evidenceMirrorOnly] = indicator(counts[class] == 0)
		if counts[class]+counts[mirror] == 0 {
			rows[class] = nil
		}
	}
	return rows
}

// frequency is the number of labels of a class and of its mirror image, plus a half. It counts the held-out labels
// too, because a count that was one short would tell the head which class the held-out sample has.
func (c *classes) frequency(class int) float64 {
	return float64(c.Counts[class]+c.Counts[c.mirror[class]]) + 0.5
}

// A head holds the weight of each piece of evidence.
type head []float64

// headPrior returns the head before any held-out score is seen.
// A score of 1 is decisive, and families count for nothing.
func headPrior(cues int) head {
	// The cues share this weight between them.
	const scoreWeight = 10
	h := make(head, evidenceFromLabels+cues*evidencePerCue)
	h[evidenceMirrorOnly] = -1
	for q := range cues {
		h[evidenceFromLabels+q*evidencePerCue+evidenceScore] = scoreWeight / float64(cues)
	}
	return h
}

// probabilities returns the probability of each class, or all zeros if none has evidence.
func (h head) probabilities(evidence [][]float64) []float64 {
	// A class whose logit is this far below the greatest gets a probability of exactly 0.
	const cutoff = -30

	// p first holds the logits, and then their softmax.
	p := make([]float64, len(evidence))
	for i, row := range evidence {
		if row == nil {
			p[i] = math.Inf(-1)
		} else {
			p[i] = floats.Dot(h, row)
		}
	}
	top := floats.Max(p)
	total := 0.0
	for i, logit := range p {
		if logit-top > cutoff {
			p[i] = math.Exp(logit - top)
		} else {
			p[i] = 0
		}
		total += p[i]
	}
	// The total is at least 1, unless no class has evidence.
	floats.Scale(1/max(total, 1), p)
	return p
}

// A headExample is what the head learns from: a sample's held-out evidence, and its label.
type headExample struct {
	evidence [][]float64
	label    label
}

// fitHead fits the head and the rates of wrong labels together, by expectation-maximisation:
// an example counts by the probability that its label is right.
func fitHead(examples []headExample, cues int) (head, wrongRates) {
	const priorStrength = 0.05
	// A label that no other group has cannot be predicted, and teaches the head nothing.
	examples = slices.DeleteFunc(slices.Clone(examples), func(e headExample) bool {
		return e.evidence[e.label.class] == nil
	})
	rates := wrongRates{header: usualWrongRates.header, trusted: leastOverruledRate}
	// Each step of Newton's method also estimates the rates again, for the next step.
	addDerivatives := func(w []float64, gradient *mat.VecDense, curvature *mat.SymDense) {
		var tallies wrongTallies
		for _, e := range examples {
			p := head(w).probabilities(e.evidence)
			wrong := e.label.wrongProbability(p, rates)
			tallies.add(e.label, wrong)
			e.addDerivatives(p, 1-wrong, gradient, curvature)
		}
		rates = tallies.rates()
	}
	weights := maximise(headPrior(cues), priorStrength, addDerivatives)
	return weights, rates
}

// addDerivatives adds the example's term of the conditional logit, times weight, where the classes have the
// probabilities p. Its gradient is the evidence for the labelled class less the mean evidence, and its curvature is the
// covariance of the evidence.
func (e headExample) addDerivatives(p []float64, weight float64, gradient *mat.VecDense, curvature *mat.SymDense) {
	// Classes that are less likely than this add too little to the curvature to be worth the time.
	const leastShare = 1e-4
	width := gradient.Len()
	mean := make([]float64, width)
	for class, row := range e.evidence {
		if row != nil {
			floats.AddScaled(mean, p[class], row)
		}
	}
	gradient.AddScaledVec(gradient, weight, mat.NewVecDense(width, e.evidence[e.label.class]))
	gradient.AddScaledVec(gradient, -weight, mat.NewVecDense(width, mean))

	offset := mat.NewVecDense(width, nil)
	for class, share := range p {
		if share > leastShare {
			floats.SubTo(offset.RawVector().Data, e.evidence[class], mean)
			curvature.SymRankOne(curvature, weight*share, offset)
		}
	}
}
