package tagger

import (
	"context"
	"math"

	"example.com/akin/features/internal/algebra"
	"example.com/akin/features/internal/scratch"
	"example.com/akin/features/irma"
	"example.com/akin/features/radiograph"
)

// paperMethod gives an image the code of its nearest neighbour by the relative-vector paper's two features.
var paperMethod = method{
	name:          MethodRelativeVector,
	newClassifier: func() classifier { return new(paperClassifier) },
	observe:       observePaper,
	fit:           fitPaper,
}

// paperFeatures are the paper's two features of one image.
type paperFeatures struct {
	Relative    radiograph.RelativeFeature
	Correlogram radiograph.Correlogram
}

func observePaper(view *radiograph.View, _ []float32) *observation {
	classes := radiograph.Classify(view.Image())
	features := &paperFeatures{Relative: *classes.RelativeFeature(), Correlogram: *classes.Correlogram()}
	return &observation{paper: features}
}

// A paperClassifier is what the relative-vector method learns: every training example, with its features.
//
// The names of the fields are part of the model file, and must not change.
type paperClassifier struct {
	IDs      []string
	Codes    []irma.Code
	Features []*paperFeatures
	// Scales are the median distances of the two features, by which each is divided.
	Scales [2]float64
	// Familiar is the greatest distance at which the nearest neighbour is believed.
	Familiar float64
	Trust    trust
}

// paperPrior holds the weights of paperClassifier.evidence before any held-out answer is seen.
// They give an even chance.
var paperPrior = []float64{0, 0, 0, 0}

// fitPaper trains the relative-vector method.
func fitPaper(ctx context.Context, _ *scratch.Space, samples []sample, _ Options) (*Model, error) {
	c := new(paperClassifier)
	for _, s := range samples {
		c.IDs = append(c.IDs, s.ID)
		c.Codes = append(c.Codes, s.Code)
		c.Features = append(c.Features, s.stored.paper)
	}
	c.fitScales()
	err := c.calibrate(ctx, groupsOf(samples))
	return &Model{classifier: c}, err
}

// fitScales sets Scales from the distances between all pairs among some of the examples.
func (c *paperClassifier) fitScales() {
	const (
		maxPicks = 400
		// leastScale keeps a training set of copies from causing a division by zero.
		leastScale = 1e-3
	)
	var relative, correlogram []float64
	picks := evenlySpaced(len(c.Features), maxPicks)
	for n, i := range picks {
		for _, j := range picks[:n] {
			f, g := c.Features[i], c.Features[j]
			relative = append(relative, f.Relative.Distance(&g.Relative))
			correlogram = append(correlogram, f.Correlogram.Distance(&g.Correlogram))
		}
	}
	c.Scales[0] = max(quantile(relative, 0.5), leastScale)
	c.Scales[1] = max(quantile(correlogram, 0.5), leastScale)
}

// A paperAttempt is the answer for a training example from the examples of other groups.
type paperAttempt struct {
	evidence [partCount][]float64
	// answer and distance are those of the nearest neighbour.
	answer   irma.Code
	distance float64
}

// attempt answers for example i without its own group. It returns nil if there is no other group.
func (c *paperClassifier) attempt(i int, groups []int) *paperAttempt {
	distances := c.distances(c.Features[i])
	inOwnGroup := func(j int) bool { return groups[j] == groups[i] }
	order := nearest(distances, paperVoters, inOwnGroup)
	if len(order) == 0 {
		return nil
	}
	return &paperAttempt{
		evidence: c.evidence(distances, order),
		answer:   c.Codes[order[0]],
		distance: distances[order[0]],
	}
}

// calibrate fits Trust and Familiar to how examples fare against those of other groups.
func (c *paperClassifier) calibrate(ctx context.Context, groups []int) error {
	const (
		maxAttempts   = 2000
		priorStrength = 0.3
		// Familiar is this margin times the distance within which this share of the examples has a neighbour.
		familiarMargin = 1.5
		familiarShare  = 0.99
	)
	picks := evenlySpaced(len(groups), maxAttempts)
	attempts := make([]*paperAttempt, len(picks))
	err := algebra.Parallel(ctx, len(picks), func(n int) error {
		attempts[n] = c.attempt(picks[n], groups)
		return nil
	})
	var trials [partCount][]trial
	var distances []float64
	for n, a := range attempts {
		if a == nil {
			continue
		}
		distances = append(distances, a.distance)
		for part := range trials {
			truth := partOf(c.Codes[picks[n]], part)
			answer := partOf(a.answer, part)
			if truth.IsUnknown() || answer.IsUnknown() {
				continue
			}
			right := indicator(!truth.Conflicts(answer))
			trials[part] = append(trials[part], trial{evidence: a.evidence[part], right: right})
		}
	}
	c.Trust = fitTrust(trials, paperPrior, priorStrength)
	c.Familiar = familiarMargin * quantile(distances, familiarShare)
	if len(distances) == 0 {
		c.Familiar = math.MaxFloat64
	}
	return err
}

// distances returns how far an image with the features f is from each training example.
func (c *paperClassifier) distances(f *paperFeatures) []float64 {
	distances := make([]float64, len(c.Features))
	for i, g := range c.Features {
		relative := f.Relative.Distance(&g.Relative) / c.Scales[0]
		correlogram := f.Correlogram.Distance(&g.Correlogram) / c.Scales[1]
		distances[i] = relative + correlogram
	}
	return distances
}

// paperVoters is the number of neighbours whose agreement with the nearest is evidence for it.
const paperVoters = 20

// evidence returns what Trust weighs for each part of the nearest neighbour's code: a constant 1, how near that
// neighbour is, how much farther the first one that disagrees is, and how many agree, the nearer counting for more.
// order lists the neighbours, nearest first.
func (c *paperClassifier) evidence(distances []float64, order []int) (evidence [partCount][]float64) {
	const (
		// leastDistance keeps a duplicate of a training image within the range that calibration has seen.
		leastDistance = 0.2
		marginGain    = 5
	)
	logDistance := func(i int) float64 { return math.Log(max(distances[i], leastDistance)) }
	closest := order[0]
	for part := range evidence {
		answer := partOf(c.Codes[closest], part)
		// The rival is the nearest neighbour that disagrees, or the farthest of all if none does.
		rival := order[len(order)-1]
		votes := 0.0
		for rank := len(order) - 1; rank > 0; rank-- {
			if answer.Conflicts(c.Codes[order[rank]]) {
				rival = order[rank]
			} else {
				votes += 1 / float64(rank+1)
			}
		}
		margin := marginGain * (logDistance(rival) - logDistance(closest))
		evidence[part] = []float64{1, logDistance(closest), margin, votes}
	}
	return evidence
}

func (c *paperClassifier) answer(o *observation) (Answer, error) {
	distances := c.distances(o.paper)
	order := nearest(distances, paperVoters, nil)
	answer := Answer{Code: irma.Unknown, Unfamiliar: distances[order[0]] > c.Familiar}
	for _, i := range order[:min(len(order), neighbourCount)] {
		answer.Neighbours = append(answer.Neighbours, Neighbour{ID: c.IDs[i], Code: c.Codes[i], Distance: distances[i]})
	}
	if answer.Unfamiliar {
		return answer, nil
	}
	evidence := c.evidence(distances, order)
	answer.Code = c.Codes[order[0]]
	c.Trust.setConfidence(&answer, func(part int) []float64 { return evidence[part] })
	return answer, nil
}

func (c *paperClassifier) restore() error {
	hasExamples := len(c.IDs) > 0 && len(c.Codes) == len(c.IDs) && len(c.Features) == len(c.IDs)
	hasScales := c.Scales[0] > 0 && c.Scales[1] > 0
	if !hasExamples || !hasScales || !c.Trust.hasWeights(len(paperPrior)) {
		return errInconsistent
	}
	return nil
}
