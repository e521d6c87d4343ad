package learning

import (
	"context"
	"fmt"

	"example.com/akin/sidecar/evaluation"
	"example.com/akin/sidecar/store"
)

func (l *Learner) evaluations() store.Notes { return l.catalogue.Store.Notes("evaluation") }

// keepEvaluation scores a model's held-out answers against their labels. What it keeps
// is about no single image, so it need not change when a patient is erased.
func (l *Learner) keepEvaluation(ctx context.Context, m *store.Model, set trainingSet, answers []store.Judgement) error {
	words := l.catalogue.Hierarchy
	var outcomes []evaluation.Outcome
	for n, example := range set.examples {
		if _, err := words.Error(example.Code, example.Code); err == nil { // a site's rule may label beyond the hierarchy
			outcomes = append(outcomes, evaluation.Outcome{Truth: example.Code, Answer: answers[n].Code, Confidence: answers[n].Confidence, Axes: answers[n].Axes})
		}
	}
	if outcomes == nil {
		return nil
	}
	report, err := evaluation.Score(outcomes, words, l.catalogue.Config.ReportThreshold)
	if err != nil {
		return err
	}
	report.Mistakes = nil
	return l.evaluations().Put(ctx, map[string]any{m.Name(): report})
}

// Evaluation returns how a version fared on held-out patients, at the report threshold of the time.
func (l *Learner) Evaluation(ctx context.Context, version int) (report *evaluation.Report, err error) {
	found, err := l.evaluations().Get(ctx, (&store.Model{Version: version}).Name(), &report)
	if err == nil && !found {
		err = fmt.Errorf("the evaluation of model %d: %w", version, store.ErrNotFound)
	}
	return report, err
}
