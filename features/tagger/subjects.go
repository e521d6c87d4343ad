package tagger

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/akin/features/witness"
	"example.com/akin/internal/simd"
)

// A subjectModel gives the probability of each subject, a body part in a view, for the package witness to weigh against
// the header. It shares the landmarks and kernels of its kernelClassifier. A subject has far more examples than a whole
// code, and can be learnt from headers that are in doubt.
//
// The names of the exported fields are part of the model file, and must not change.
type subjectModel struct {
	// Coefficients has, for each cue, a row for each of the subjectColumns and a column for each landmark.
	Coefficients [][]float32
	// Counts is the expected number of examples of each subject.
	Counts witness.Weights
	// Support is the same without the examples that only the model's own answers have given the subject.
	Support witness.Weights
	Head    head
	Trust   *witness.Trust
	// Parts has the body part that each landmark was learnt as.
	Parts      []int
	Objections []objection
}

// The regressors score each subject. Then follows a score for each body part, which tells how much of it comes from
// examples whose view nobody stated.
const (
	firstUnstatedColumn = witness.SubjectCount
	subjectColumns      = firstUnstatedColumn + witness.PartCount
)

// subjectRegressors returns the indexes of the regressors that score subjects, one for each cue.
// The odd one is left out, since a mirror image has the same subject.
func (c *kernelClassifier) subjectRegressors() []int {
	if c.Embeddings == nil {
		return []int{evenRegressor}
	}
	return []int{evenRegressor, encoderRegressor}
}

// subjectProbabilities takes an image's kernelRow for every regressor.
func (c *kernelClassifier) subjectProbabilities(kernels [][]float32) witness.Weights {
	var scores [][]float32
	for cue, r := range c.subjectRegressors() {
		var row []float32
		for coefficients := range slices.Chunk(c.Subjects.Coefficients[cue], len(kernels[r])) {
			row = append(row, simd.Dot(coefficients, kernels[r]))
		}
		scores = append(scores, row)
	}
	return c.Subjects.probabilities(scores, &c.Subjects.Counts)
}

// A subject's row of evidence starts with these columns, which come from the labels.
const (
	// subjectPartFrequency is the logarithm of the body part's frequency.
	subjectPartFrequency = iota
	// subjectViewShare is the logarithm of the view's share in that.
	subjectViewShare
	subjectFromLabels
)

// The row goes on with these columns for each cue.
const (
	subjectScore = iota
	// subjectRare is the score over the square root of the frequency, since ridge regression shrinks rare classes most.
	subjectRare
	// These are the sums of the scores of the subjects that have the same body part, region and view.
	subjectPartScore
	subjectRegionScore
	subjectViewScore
	// subjectRarePart is to the body part what subjectRare is to the subject.
	subjectRarePart
	subjectPerCue
)

// subjectEvidence returns the head's row of evidence for each subject, from each cue's scores.
func subjectEvidence(scores [][]float32, counts *witness.Weights) [][]float64 {
	// Each count is raised by this much, so that a subject without examples stays possible.
	const priorCount = 0.5
	width := subjectFromLabels + len(scores)*subjectPerCue
	rows := slices.Collect(slices.Chunk(make([]float64, witness.SubjectCount*width), width))
	partCounts := counts.ByPart()
	for cue, cueScores := range scores {
		var byPart [witness.PartCount]float64
		var byView [witness.ViewCount]float64
		var byRegion [math.MaxUint8 + 1]float64
		for subject, score := range cueScores[:witness.SubjectCount] {
			part := subject / witness.ViewCount
			byPart[part] += float64(score)
			byView[subject%witness.ViewCount] += float64(score)
			byRegion[witness.Region(part)] += float64(score)
		}
		for subject, row := range rows {
			part := subject / witness.ViewCount
			count := max(counts[subject], 0) + priorCount
			partCount := max(partCounts[part], 0) + priorCount
			row[subjectPartFrequency] = math.Log(partCount)
			row[subjectViewShare] = math.Log(count / partCount)

			columns := row[subjectFromLabels+cue*subjectPerCue:]
			columns[subjectScore] = float64(cueScores[subject])
			columns[subjectRare] = float64(cueScores[subject]) / math.Sqrt(count)
			columns[subjectPartScore] = byPart[part]
			columns[subjectRegionScore] = byRegion[witness.Region(part)]
			columns[subjectViewScore] = byView[subject%witness.ViewCount]
			columns[subjectRarePart] = byPart[part] / math.Sqrt(partCount)
		}
	}
	return rows
}

// subjectHeadPrior returns the head before any held-out score is seen.
func subjectHeadPrior(cues int) head {
	// The cues share these weights between them.
	const (
		scoreWeight = 6
		groupWeight = 2
	)
	h := make(head, subjectFromLabels+cues*subjectPerCue)
	for cue := range cues {
		weights := h[subjectFromLabels+cue*subjectPerCue:]
		weights[subjectScore] = scoreWeight / float64(cues)
		weights[subjectPartScore] = groupWeight / float64(cues)
		weights[subjectViewScore] = groupWeight / float64(cues)
	}
	return h
}

// These bound how sure the pixels can be that a header is wrong.
const (
	// strayShare is the probability that an image's scores say nothing about its subject.
	strayShare = 0.0004
	// adjacentShare is the probability that they show the next body part along the limb or the spine. A close-up of
	// the carpus looks like any wrist.
	adjacentShare = 0.02
)

// probabilities turns each cue's scores into the probability of each subject. counts are the examples behind them.
func (m *subjectModel) probabilities(scores [][]float32, counts *witness.Weights) witness.Weights {
	p := witness.Weights(m.Head.probabilities(subjectEvidence(scores, counts)))

	// Where nobody stated the view of the examples that an image resembles, the views of other examples do not apply.
	// The same holds for the body part: an example without one scores nothing at all.
	var total float64
	for part := range witness.PartCount {
		var score float64
		for _, ofView := range scores[0][part*witness.ViewCount:][:witness.ViewCount] {
			score += float64(ofView)
		}
		total += score
		unstated := float64(scores[0][firstUnstatedColumn+part])
		const leastScore = 0.1
		flatten(p.ViewsOf(part), ignorance(1-unstated/max(score, leastScore)))
	}
	p = p.Blurred(adjacentShare)
	flatten(p[:], max(ignorance(total), strayShare))
	m.doubtRareSubjects(&p)
	return p
}

// doubtRareSubjects spreads evenly what a subject owes to a few examples, whose headers may all be wrong.
func (m *subjectModel) doubtRareSubjects(p *witness.Weights) {
	// Each example that supports a subject multiplies the doubt by this.
	const doubtPerExample = 0.15
	var doubted float64
	for subject, support := range m.Support {
		share := p[subject] * math.Pow(doubtPerExample, support)
		p[subject] -= share
		doubted += share
	}
	floats.AddConst(doubted/float64(len(p)), p[:])
}

// ignorance returns how much of a prediction to discard, given the share of its score that comes from stated labels.
func ignorance(statedShare float64) float64 {
	const (
		tooLittle = 0.15
		enough    = 0.35
	)
	return min(max((enough-statedShare)/(enough-tooLittle), 0), 1)
}

// flatten spreads a share of the probabilities evenly.
func flatten(p []float64, share float64) {
	mean := floats.Sum(p) / float64(len(p))
	floats.Scale(1-share, p)
	floats.AddConst(share*mean, p)
}

// check reports an error if a model that was read from a file has the wrong shape.
func (m *subjectModel) check(cues, landmarks int) error {
	hasBadRows := slices.ContainsFunc(m.Coefficients, func(rows []float32) bool {
		return len(rows) != subjectColumns*landmarks
	})
	hasBadObjection := slices.ContainsFunc(m.Objections, func(o objection) bool {
		return o.Landmark < 0 || o.Landmark >= landmarks
	})
	hasScoring := len(m.Coefficients) == cues && len(m.Head) == len(subjectHeadPrior(cues))
	if m.Trust == nil || len(m.Parts) != landmarks || !hasScoring || hasBadRows || hasBadObjection {
		return errInconsistent
	}
	return nil
}
