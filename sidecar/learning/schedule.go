package learning

import (
	"context"
	"errors"
	"fmt"
	"time"

	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/store"
)

// stock is what there was to learn from, at some time.
type stock struct {
	Images      int       `json:"images"`
	Corrections int       `json:"corrections"`
	Labelled    int       `json:"labelled"` // known only after an attempt
	Tainted     int       `json:"tainted"`  // the active version, if it must be replaced
	Settings    string    `json:"settings"`
	At          time.Time `json:"at"`
}

func (l *Learner) stock(ctx context.Context) (stock, error) {
	c := l.catalogue
	s := stock{At: time.Now(), Settings: fmt.Sprint(c.Config.Learning.MinImages, c.Config.Learning.Rules, c.Versions().Encoder)}
	active, err0 := l.active(ctx)
	if active != nil && active.Tainted {
		s.Tainted = active.Version
	}
	var err1, err2 error
	s.Images, err1 = c.Store.Count(ctx, store.Selection{Filter: radiographs})
	s.Corrections, err2 = c.Store.Count(ctx, store.Selection{Filter: radiographs, Corrected: true})
	return s, errors.Join(err0, err1, err2)
}

func (l *Learner) noteAttempt(ctx context.Context, s stock) error {
	return l.catalogue.Store.Notes("learning").Put(ctx, map[string]any{"attempt": s})
}

func (l *Learner) lastAttempt(ctx context.Context) (s stock, err error) {
	_, err = l.catalogue.Store.Notes("learning").Get(ctx, "attempt", &s)
	return s, err
}

// worthTraining tells whether enough is new since the last attempt. Growth by a
// fifth keeps all the training that a site ever does proportional to its size.
func (s stock) worthTraining(last stock, minImages int) bool {
	age, corrections := s.At.Sub(last.At), s.Corrections-last.Corrections
	return s.Images >= minImages && (s.Settings != last.Settings || (s.Tainted != 0 && s.Tainted != last.Tainted) ||
		s.Images >= last.Images+last.Images/5 ||
		(last.Labelled < minImages && s.Images-last.Images >= max(minImages-last.Labelled, last.Images/50)) ||
		corrections >= 20 || (corrections > 0 && age > 24*time.Hour) ||
		(s.Images != last.Images && age > 30*24*time.Hour))
}

const (
	// lull is how long no image must arrive before training starts, and longestWait how long a stream of them can put it off.
	lull        = 3 * time.Second
	longestWait = 30 * time.Minute
)

// Run trains whenever it is worth it, until ctx ends. It does nothing where a model is pinned or learning is off.
func (l *Learner) Run(ctx context.Context) {
	if cfg := l.catalogue.Config; cfg.Model == "" && cfg.Learning.Automatic {
		l.catalogue.Store.Lead(ctx, "learning", l.keepTrained)
	}
}

func (l *Learner) keepTrained(ctx context.Context) {
	cfg := l.catalogue.Config
	var before stock
	for pause, notDue := lull, time.Now(); ; {
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return
		}
		now, err1 := l.stock(ctx)
		last, err2 := l.lastAttempt(ctx)
		pause = max(lull, 100*time.Since(now.At)) // counting a large archive takes a while
		err := errors.Join(err1, err2)
		if err != nil || !now.worthTraining(last, cfg.Learning.MinImages) {
			notDue = now.At
		} else if now.Images == before.Images || now.At.Sub(notDue) > longestWait {
			_, err = l.Train(ctx)
		}
		if _, expected := errors.AsType[catalogue.Conflict](err); err != nil && !expected && ctx.Err() == nil {
			l.log.Error("training failed, and will be tried again", "error", err)
			pause = 5 * time.Minute
		}
		before = now
	}
}

// Explain says in a sentence whether images are tagged and reported, and if not, why not and what to do.
func (l *Learner) Explain(ctx context.Context) (string, error) {
	cfg := l.catalogue.Config
	if model := l.catalogue.Model(); model != nil {
		if !model.Approved {
			return "Model " + model.Name + " tags inside Akin only; `akin model approve` lets it write reports.", nil
		}
		return "Model " + model.Name + " tags new images.", nil
	}
	const untagged = "Images are indexed and can be searched, but are not tagged: "
	models, err1 := l.catalogue.Store.Models(ctx)
	active, err2 := l.active(ctx)
	last, err3 := l.lastAttempt(ctx)
	if err := errors.Join(err1, err2, err3); err != nil {
		return "", err
	}
	switch {
	case l.training.Load():
		return untagged + "the first model is being trained.", nil
	case active != nil:
		_, err := l.load(ctx, active)
		return fmt.Sprintf("%s%v.", untagged, err), nil
	case len(models) > 0:
		return untagged + "the last model was " + models[len(models)-1].Check.Verdict + ".", nil
	case !last.At.IsZero():
		return untagged + l.tooFew(last) + ".", nil
	case cfg.Learning.Automatic:
		return fmt.Sprintf("%sthere is no model yet. `akin serve` trains one once %d radiographs have a body part in their header; "+
			"or set `model` to a file from `akin train`.", untagged, cfg.Learning.MinImages), nil
	}
	return untagged + "there is no model. Run `akin model train`, or set `model` to a file from `akin train`.", nil
}
