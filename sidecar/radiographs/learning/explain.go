package learning

import (
	"context"
	"fmt"
	"slices"

	"example.com/akin/sidecar/record"
)

// Explain says in a sentence whether images are tagged and reported, and if not, why not and what to do.
func (l *Learner) Explain(ctx context.Context) (string, error) {
	model := l.radiographs.Model()
	switch {
	case model == nil:
		reason, err := l.whyNoModel(ctx)
		return "Images are indexed and can be searched, but are not tagged: " + reason + ".", err
	case model.Approved:
		return "Model " + model.Name + " tags new images.", nil
	}
	return "Model " + model.Name + " tags inside Akin only; `akin model approve` lets it write reports.", nil
}

func (l *Learner) whyNoModel(ctx context.Context) (string, error) {
	if l.training.Load() {
		return "a model is being trained", nil
	}
	models, err := l.Models(ctx)
	if err != nil {
		return "", err
	}
	for _, m := range models {
		if m.Active {
			_, cause := l.load(ctx, m)
			return fmt.Sprint(cause), nil
		}
	}
	if slices.ContainsFunc(models, func(m *record.Model) bool { return m.Tainted && m.Removed }) {
		reason, err := l.whyNoSuccessor(ctx, models[len(models)-1])
		return "a model that learnt from a forgotten patient was removed, and " + reason, err
	}
	if len(models) > 0 {
		return "the last model was " + models[len(models)-1].Check.Verdict, nil
	}

	last, err := l.lastAttempt(ctx)
	switch {
	case err != nil:
		return "", err
	case !last.At.IsZero():
		return l.explainTooFew(last), nil
	case l.cfg.Learning.Automatic:
		return fmt.Sprintf("there is no model yet. `akin serve` trains one once %d radiographs have a body part in their "+
			"header or from the page Teach; or set `model` to a file from `akin train`", l.cfg.Learning.MinImages), nil
	}
	return "there is no model. Run `akin model train`, or set `model` to a file from `akin train`", nil
}

// whyNoSuccessor says why no model has taken the place of a tainted one.
func (l *Learner) whyNoSuccessor(ctx context.Context, latest *record.Model) (string, error) {
	if !l.trainsByItself() {
		return "automatic learning is off. Run `akin model train`", nil
	}
	last, err := l.lastAttempt(ctx)
	switch {
	case err != nil:
		return "", err
	case last.Labelled < l.cfg.Learning.MinImages:
		return "only " + l.explainTooFew(last), nil
	case !latest.Removed && !latest.Check.Passed:
		return "its successor was " + latest.Check.Verdict, nil
	}
	return "no successor could be trained. See the log, and run `akin model train`", nil
}
