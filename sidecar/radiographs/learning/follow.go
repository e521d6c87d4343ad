package learning

import (
	"context"
	"time"

	"example.com/akin/sidecar/internal/background"
	"example.com/akin/sidecar/radiographs"
)

// Follow tags with whichever model any node of a cluster has made the active one, until ctx ends.
func (l *Learner) Follow(ctx context.Context) {
	if l.Pinned() {
		return
	}
	pause := time.Second
	wasFailing := false
	for background.Sleep(ctx, pause, nil) {
		err := l.loadActive(ctx)
		if err != nil && !wasFailing && ctx.Err() == nil {
			l.log.Warn("the active model cannot be read; Akin keeps trying", "error", err)
		}
		wasFailing = err != nil
		pause = time.Second
		if wasFailing {
			pause = 3 * time.Second
		}
	}
}

// loadActive brings the model that tags in line with the database.
func (l *Learner) loadActive(ctx context.Context) error {
	active, err := l.active(ctx)
	if err != nil {
		return err
	}
	loaded := l.radiographs.Model()
	switch {
	case active == nil:
		if loaded != nil {
			l.radiographs.SetModel(nil)
		}
	case loaded == nil || loaded.Name != active.Name():
		model, err := l.load(ctx, active)
		if err != nil {
			return err
		}
		l.radiographs.SetModel(model)
	case loaded.Approved != active.Approved:
		l.radiographs.SetModel(&radiographs.Model{Model: loaded.Model, Name: loaded.Name, Approved: active.Approved})
	}
	return nil
}
