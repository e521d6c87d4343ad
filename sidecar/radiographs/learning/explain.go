package learning

import (
	"context"
	"fmt"
	"slices"

	"example.com/akin/sidecar/record"
)

// Explain says whether images are tagged and reported, and if not, why not and what to do.
func (l *Learner) Explain(ctx context.Context) (string, error) {
	const notTagged = "Images are indexed and can be searched, but are not tagged: "
	latest, err := l.LatestTraining(ctx)
	if err != nil {
		return "", err
	}
	isTraining := latest != nil && latest.Running
	model := l.radiographs.Model()
	if model == nil && isTraining {
		return notTagged + "a model is being trained.", nil
	}
	if model == nil {
		reason, err := l.whyNoModel(ctx)
		return notTagged + reason + ".", err
	}

	explanation := "Model " + model.Name + " tags new images."
	if !model.Approved {
		explanation = "Model " + model.Name + " tags inside Akin only; `akin model approve` lets it write reports."
	}
	active, err := l.active(ctx)
	if err != nil {
		return "", err
	}
	switch {
	case active != nil && l.Pinned():
		explanation += " The configuration pins it, in place of the site's own " + active.Name() + "."
	case active != nil && active.Tainted:
		explanation += " It learnt from a patient who has been forgotten, and is removed after the next training."
	}
	if isTraining {
		explanation += " A new model is being trained."
	}
	return explanation, nil
}

func (l *Learner) whyNoModel(ctx context.Context) (string, error) {
	models, err := l.Models(ctx)
	if err != nil {
		return "", err
	}
	for _, m := range models {
		if m.Active {
			return l.whyNotLoaded(ctx, m).Error(), nil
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
	if err != nil {
		return "", err
	}
	if last.At.IsZero() {
		return l.howToGetAModel(), nil
	}
	return l.whyTooFew(ctx, last)
}

func (l *Learner) howToGetAModel() string {
	if l.cfg.Learning.Automatic {
		return fmt.Sprintf("there is no model yet. `akin serve` trains one once %d radiographs have a body part in their "+
			"header or from the page Teach; or set `model` to a file from `akin train`", l.cfg.Learning.MinImages)
	}
	return "there is no model. Run `akin model train`, or set `model` to a file from `akin train`"
}

// whyTooFew explains an attempt that found too few labels. Only an attempt counts the labels, so its numbers are
// given as the present ones only while nothing has changed that bears on them.
func (l *Learner) whyTooFew(ctx context.Context, last inventory) (string, error) {
	now, err := l.takeInventory(ctx)
	if err != nil {
		return "", err
	}
	sameLabelsByPeople := now.Corrections == last.Corrections && now.Teaching == last.Teaching
	if now.Images == last.Images && now.Settings == last.Settings && sameLabelsByPeople {
		return "only " + l.explainTooFew(last), nil
	}
	if last.Images == 0 {
		return l.howToGetAModel(), nil
	}
	const format = "%s. The last attempt found a label on %d of the %d radiographs that were stored then"
	return fmt.Sprintf(format, l.howToGetAModel(), last.Labelled, last.Images), nil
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
		return l.whyTooFew(ctx, last)
	case !latest.Removed && !latest.Check.Passed:
		return "its successor was " + latest.Check.Verdict, nil
	}
	return "no successor could be trained. See the log, and run `akin model train`", nil
}
