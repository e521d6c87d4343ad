package learning

import (
	"context"
	"time"

	"example.com/akin/sidecar/catalogue"
)

// Follow tags with whichever model any node of a cluster has made the active one, until ctx ends.
func (l *Learner) Follow(ctx context.Context) {
	if l.catalogue.Config.Model != "" {
		return
	}
	for pause, failing := time.Second, false; ; {
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return
		}
		err := l.catchUp(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			l.log.Warn("the active model cannot be read; Akin keeps trying", "error", err)
		}
		if pause, failing = time.Second, err != nil; failing {
			pause = 3 * time.Second
		}
	}
}

func (l *Learner) catchUp(ctx context.Context) error {
	active, err := l.active(ctx)
	if err != nil {
		return err
	}
	model := l.catalogue.Model()
	switch {
	case active == nil:
		if model != nil { // it has been removed
			l.catalogue.SetModel(nil)
		}
	case model == nil || model.Name != active.Name():
		if model, err = l.load(ctx, active); err == nil {
			l.catalogue.SetModel(model)
		}
	case model.Approved != active.Approved:
		l.catalogue.SetModel(&catalogue.Model{Model: model.Model, Name: model.Name, Approved: active.Approved})
	}
	return err
}
