package tagger

import (
	"context"

	"example.com/akin/features/internal/algebra"
	"example.com/akin/features/irma"
)

// DefaultAuditCut is the least Verdict.Doubt at which a label is worth a person's look.
const DefaultAuditCut = 0.6

// A Verdict is a model's answer for one of its own examples, from a fit that left out the example and its Group.
type Verdict struct {
	// Withdrawn tells that the example was left out with ErrWithdrawn. The verdict is then otherwise empty.
	Withdrawn bool
	// Answer has no Belief, and its Neighbours are from other groups.
	Answer Answer
	// Doubt is, for each axis, the probability that the example's label states a wrong position.
	Doubt [4]float64
}

// HeldOut returns a verdict for each example that Train was given, in order. One whose code states
// nothing gets the model's ordinary answer. The result is nil for the relative-vector method and for
// a model that was read from a file. It must not be changed.
func (m *Model) HeldOut() []Verdict { return m.verdicts }

// completeVerdicts makes m.verdicts line up with all the samples. Training has made verdicts only for those that have
// a code, so each of the others gets the model's ordinary answer.
func (m *Model) completeVerdicts(ctx context.Context, samples []sample) error {
	if m.verdicts == nil {
		return nil
	}
	labelled := m.verdicts
	m.verdicts = make([]Verdict, len(samples))
	for i, s := range samples {
		if !s.Code.IsUnknown() {
			m.verdicts[i] = labelled[0]
			labelled = labelled[1:]
		}
	}
	return algebra.Parallel(ctx, len(samples), func(i int) error {
		m.verdicts[i].Withdrawn = samples[i].withdrawn()
		if !samples[i].Code.IsUnknown() || samples[i].withdrawn() {
			return nil
		}
		answer, err := m.classifier.answer(samples[i].observation())
		answer.Belief = nil
		m.verdicts[i].Answer = answer
		return err
	})
}

// doubt returns the total probability of the classes that contradict a code: for each axis, and last for the whole
// code. p holds the probability of each class.
func (c *classes) doubt(p []float64, code irma.Code) (doubt [partCount]float64) {
	for part := range doubt {
		stated := partOf(code, part)
		for class, share := range p {
			if share > negligible && c.Codes[class].Conflicts(stated) {
				doubt[part] = min(doubt[part]+share, 1)
			}
		}
	}
	return doubt
}
