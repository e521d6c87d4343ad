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
// decides how much each cue, each kinship and the mirror images count at this site.

// The evidence for a class: two pieces from the labels, then some from each cue.
const (
	evidenceFrequency  = iota // log of the number of labels
	evidenceMirrorOnly        // 1 if only its mirror image has been seen
	evidenceFromLabels
)

const (
	evidenceScore    = iota // its score, pooled with that of its mirror image
	evidenceRare            // the same over the root of its frequency, since ridge shrinks rare classes most
	evidenceUnpooled        // how much of the score is its own, not its mirror image's
	evidenceFamily          // the sum of its family's scores, for each kinship
	evidencePerCue   = evidenceFamily + len(kinships)
)

// A cueScores holds one cue's score for each class: the part that a mirror leaves alone, and the
// part that it negates, which is nil for an encoder.
type cueScores struct{ even, odd []float32 }

// evidence returns a row of evidence for each class. counts are the labels that the scores were
// learnt from; a class with none, and none of its mirror image, gets a nil row.
func (c *classes) evidence(cues []cueScores, counts []int) [][]float64 {
	n, width := len(c.Codes), evidenceFromLabels+len(cues)*evidencePerCue
	rows := slices.Collect(slices.Chunk(make([]float64, n*width), width))
	pooled, sums := make([]float64, n), make([]float64, n)
	for q, cue := range cues {
		at := evidenceFromLabels + q*evidencePerCue
		for i, m := range c.mirror {
			own, mirror := float64(cue.even[i]), float64(cue.even[m])
			if cue.odd != nil {
				own, mirror = own+float64(cue.odd[i]), mirror-float64(cue.odd[m])
			}
			pooled[i] = (own + mirror) / 2
			rows[i][at+evidenceScore] = pooled[i]
			rows[i][at+evidenceRare] = pooled[i] / math.Sqrt(c.frequency(i))
			rows[i][at+evidenceUnpooled] = (own - mirror) / 2
		}
		for k, families := range c.families {
			clear(sums)
			for i, family := range families {
				sums[family] += pooled[i]
			}
			for i, family := range families {
				rows[i][at+evidenceFamily+k] = sums[family]
			}
		}
	}
	for i, m := range c.mirror {
		rows[i][evidenceFrequency], rows[i][evidenceMirrorOnly] = math.Log(c.frequency(i)), indicator(counts[i] == 0)
		if counts[i]+counts[m] == 0 {
			rows[i] = nil
		}
	}
	return rows
}

// frequency counts all labels, held out or not: a count that is one short would give the answer away.
func (c *classes) frequency(class int) float64 {
	return float64(c.Counts[class]+c.Counts[c.mirror[class]]) + 0.5
}

// A head holds the weight of each piece of evidence.
type head []float64

// headPrior is the head before any held-out score is seen: a score of 1 is decisive, and kinships count for nothing.
func headPrior(cues int) head {
	h := make(head, evidenceFromLabels+cues*evidencePerCue)
	h[evidenceMirrorOnly] = -1
	for q := range cues {
		h[evidenceFromLabels+q*evidencePerCue+evidenceScore] = 10 / float64(cues)
	}
	return h
}

// probabilities returns the probability of each class, or all zeros if none has evidence.
func (h head) probabilities(evidence [][]float64) []float64 {
	p := make([]float64, len(evidence))
	for i, row := range evidence {
		if p[i] = math.Inf(-1); row != nil {
			p[i] = floats.Dot(h, row)
		}
	}
	top, total := floats.Max(p), 0.0
	for i, logit := range p {
		if p[i] = 0; logit-top > -30 {
			p[i] = math.Exp(logit - top)
		}
		total += p[i]
	}
	floats.Scale(1/max(total, 1), p)
	return p
}

// A lesson is a sample's held-out evidence, with its label.
type lesson struct {
	evidence [][]float64
	label    label
}

// fitHead fits the head and the rates of wrong labels together, by expectation-maximisation:
// a lesson counts by the probability that its label is right.
func fitHead(lessons []lesson, cues int) (h head, rates wrongRates) {
	// A label that no other group has cannot be predicted, and teaches the head nothing.
	lessons = slices.DeleteFunc(slices.Clone(lessons), func(l lesson) bool { return l.evidence[l.label.class] == nil })
	rates = wrongRates{usualWrongRates.header, credibleRate}
	h = maximise(headPrior(cues), 0.05, func(w []float64, gradient *mat.VecDense, curvature *mat.SymDense) {
		var tally suspicionTally
		mean := mat.NewVecDense(len(w), nil)
		for _, l := range lessons {
			p := head(w).probabilities(l.evidence)
			suspicion := l.label.suspicion(p, rates)
			tally.add(l.label, suspicion)
			weight := 1 - suspicion
			mean.Zero()
			for class, share := range p {
				floats.AddScaled(mean.RawVector().Data[:len(l.evidence[class])], share, l.evidence[class])
			}
			gradient.AddScaledVec(gradient, weight, mat.NewVecDense(len(w), l.evidence[l.label.class]))
			gradient.AddScaledVec(gradient, -weight, mean)
			offset := mat.NewVecDense(len(w), nil)
			for class, share := range p {
				if share > 1e-4 {
					floats.SubTo(offset.RawVector().Data, l.evidence[class], mean.RawVector().Data)
					curvature.SymRankOne(curvature, weight*share, offset)
				}
			}
		}
		rates = tally.rates()
	})
	return h, rates
}
