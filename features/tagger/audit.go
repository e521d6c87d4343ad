package tagger

import (
	"context"

	"example.com/akin/features/irma"
)

// DefaultAuditCut is the least Verdict.Doubt at which a label is worth a person's look.
const DefaultAuditCut = 0.6

// A Verdict is what a model makes of one of its own examples, having learnt from neither it nor its Group.
type Verdict struct {
	// Answer has no Belief, and its Neighbours are from other groups.
	Answer Answer
	// Doubt is, for each axis, the probability that the example's label states a wrong position.
	Doubt [4]float64
}

// HeldOut returns a verdict for each example that Train was given, in order. One whose code states
// nothing gets the model's ordinary answer. The result is nil for the relative-vector method and for
// a model that was read from a file. It must not be changed.
func (m *Model) HeldOut() []Verdict { return m.verdicts }

// completeVerdicts spreads the verdicts on the labelled samples over all samples.
func (m *Model) completeVerdicts(ctx context.Context, samples []sample) error {
	if m.verdicts == nil {
		return nil
	}
	labelled := m.verdicts
	m.verdicts = make([]Verdict, len(samples))
	for i, s := range samples {
		if !s.Code.IsUnknown() {
			m.verdicts[i], labelled = labelled[0], labelled[1:]
		}
	}
	return parallel(ctx, len(samples), func(i int) (err error) {
		if samples[i].Code.IsUnknown() {
			m.verdicts[i].Answer, err = m.classifier.answer(samples[i].observation)
			m.verdicts[i].Answer.Belief = nil
		}
		return err
	})
}

// doubt returns the probability of the classes that contradict a code, on each axis and then on any.
func (c *classes) doubt(p []float64, code irma.Code) (doubt [wholeCode + 1]float64) {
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
