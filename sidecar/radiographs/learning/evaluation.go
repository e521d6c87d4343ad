package learning

import (
	"context"
	"fmt"

	"example.com/akin/sidecar/radiographs"
	"example.com/akin/sidecar/radiographs/evaluation"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// evaluations has the evaluation of each model, under the model's name.
func (l *Learner) evaluations() store.Notes { return l.db.Notes("evaluation") }

// saveEvaluation scores a model's held-out answers against their labels.
// What it saves is about no single image, so it need not change when a patient is forgotten.
func (l *Learner) saveEvaluation(ctx context.Context, m *record.Model, c candidate) error {
	hierarchy := l.radiographs.Hierarchy()
	var outcomes []evaluation.Outcome
	for n, label := range c.set.labels() {
		// A site's rule may give a label that is not in the hierarchy, and so cannot be scored.
		if radiographs.CheckTerms(hierarchy, label) != nil {
			continue
		}
		answer := c.heldOut[n]
		outcomes = append(outcomes,
			evaluation.Outcome{Truth: label, Answer: answer.Code, Confidence: answer.Confidence, Axes: answer.Axes})
	}
	if outcomes == nil {
		return nil
	}
	report, err := evaluation.Score(outcomes, hierarchy, l.cfg.ReportThreshold)
	if err != nil {
		return err
	}
	report.Mistakes = nil
	return l.evaluations().Put(ctx, map[string]any{m.Name(): report})
}

// Evaluation returns how a version fared on held-out patients, at the report threshold of the time.
func (l *Learner) Evaluation(ctx context.Context, version int) (report *evaluation.Report, err error) {
	model := record.Model{Version: version}
	found, err := l.evaluations().Get(ctx, model.Name(), &report)
	if err == nil && !found {
		return nil, fmt.Errorf("the evaluation of model %d: %w", version, record.ErrNotFound)
	}
	return report, err
}
