package tagger

import (
	"context"
	"math"

	"example.com/akin/features/irma"
	"example.com/akin/features/radiograph"
)

// paperMethod gives an image the code of its nearest neighbour by the relative-vector paper's two features.
var paperMethod = method{
	name:    MethodRelativeVector,
	blank:   func() classifier { return new(paperClassifier) },
	observe: observePaper,
	fit:     fitPaper,
}

type paperFeatures struct {
	Relative    radiograph.RelativeFeature
	Correlogram radiograph.Correlogram
}

func observePaper(view *radiograph.View, _ []float32) *observation {
	classes := radiograph.Classify(view.Image())
	return &observation{paper: &paperFeatures{*classes.RelativeFeature(), *classes.Correlogram()}}
}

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

// paperPrior weighs the evidence of paperClassifier.evidence before any is seen: an even chance.
var paperPrior = []float64{0, 0, 0, 0}

func fitPaper(ctx context.Context, samples []sample, _ Options) (*Model, error) {
	c := new(paperClassifier)
	for _, s := range samples {
		c.IDs, c.Codes, c.Features = append(c.IDs, s.ID), append(c.Codes, s.Code), append(c.Features, s.paper)
	}
	var relative, correlogram []float64
	picks := spread(len(samples), 400)
	for n, i := range picks {
		for _, j := range picks[:n] {
			relative = append(relative, c.Features[i].Relative.Distance(&c.Features[j].Relative))
			correlogram = append(correlogram, c.Features[i].Correlogram.Distance(&c.Features[j].Correlogram))
		}
	}
	c.Scales = [2]float64{max(quantile(relative, 0.5), 1e-3), max(quantile(correlogram, 0.5), 1e-3)}
	return &Model{classifier: c}, c.calibrate(ctx, groupsOf(samples))
}

// calibrate fits Trust and Familiar to how examples fare against those of other groups.
func (c *paperClassifier) calibrate(ctx context.Context, groups []int) error {
	type attempt struct {
		evidence [len(c.Trust)][]float64
		answer   irma.Code
		distance float64
	}
	picks := spread(len(groups), 2000)
	attempts := make([]*attempt, len(picks))
	err := parallel(ctx, len(picks), func(n int) error {
		distances := c.distances(c.Features[picks[n]])
		order := nearest(distances, paperVoters, func(i int) bool { return groups[i] == groups[picks[n]] })
		if len(order) > 0 {
			attempts[n] = &attempt{c.evidence(distances, order), c.Codes[order[0]], distances[order[0]]}
		}
		return nil
	})
	var trials [len(c.Trust)][]trial
	var distances []float64
	for n, a := range attempts {
		if a == nil {
			continue
		}
		distances = append(distances, a.distance)
		for part := range trials {
			truth, answer := partOf(c.Codes[picks[n]], part), partOf(a.answer, part)
			if !truth.IsUnknown() && !answer.IsUnknown() {
				trials[part] = append(trials[part], trial{a.evidence[part], indicator(!truth.Conflicts(answer))})
			}
		}
	}
	c.Trust = fitTrust(trials, paperPrior, 0.3)
	// Half as far again as nearly any example is from its own neighbour.
	c.Familiar = 1.5 * quantile(distances, 0.99)
	if len(distances) == 0 {
		c.Familiar = math.MaxFloat64
	}
	return err
}

func (c *paperClassifier) distances(f *paperFeatures) []float64 {
	distances := make([]float64, len(c.Features))
	for i, g := range c.Features {
		distances[i] = f.Relative.Distance(&g.Relative)/c.Scales[0] + f.Correlogram.Distance(&g.Correlogram)/c.Scales[1]
	}
	return distances
}

// paperVoters is the number of neighbours whose agreement with the nearest is evidence for it.
const paperVoters = 20

// evidence tells, for each part of the nearest neighbour's code, how near that neighbour is, how much
// farther the first one that disagrees, and how many agree.
func (c *paperClassifier) evidence(distances []float64, order []int) (evidence [wholeCode + 1][]float64) {
	// The floor keeps a duplicate of a training image within the range that calibration has seen.
	logDistance := func(i int) float64 { return math.Log(max(distances[i], 0.2)) }
	for part := range evidence {
		answer := partOf(c.Codes[order[0]], part)
		rival, votes := order[len(order)-1], 0.0
		for rank := len(order) - 1; rank > 0; rank-- {
			if answer.Conflicts(c.Codes[order[rank]]) {
				rival = order[rank]
			} else {
				votes += 1 / float64(rank+1)
			}
		}
		evidence[part] = []float64{1, logDistance(order[0]), 5 * (logDistance(rival) - logDistance(order[0])), votes}
	}
	return evidence
}

func (c *paperClassifier) answer(o *observation) (Answer, error) {
	distances := c.distances(o.paper)
	order := nearest(distances, paperVoters, nil)
	answer := Answer{Code: irma.Unknown, Unfamiliar: distances[order[0]] > c.Familiar}
	for _, i := range order[:min(len(order), neighbourCount)] {
		answer.Neighbours = append(answer.Neighbours, Neighbour{c.IDs[i], c.Codes[i], distances[i]})
	}
	if answer.Unfamiliar {
		return answer, nil
	}
	evidence := c.evidence(distances, order)
	answer.Code = c.Codes[order[0]]
	c.Trust.rate(&answer, func(part int) []float64 { return evidence[part] })
	return answer, nil
}

func (c *paperClassifier) restore() error {
	if len(c.IDs) == 0 || len(c.Codes) != len(c.IDs) || len(c.Features) != len(c.IDs) || !(min(c.Scales[0], c.Scales[1]) > 0) || !c.Trust.weighs(len(paperPrior)) {
		return errMisfit
	}
	return nil
}
