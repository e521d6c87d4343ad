// Package learning trains models on the site's own images, checks them on held-out patients, and keeps their
// versions. Its labels come from headers and from people, never from a model.
//
// A model must pass the three checks that docs/methods.md lists. The first two leave out the headers of a station that
// names one anatomy for 95% of its images, since that may be the device's default. They do so only if half of
// min_images are left. The third does not apply if the present model is from before model format 3, or if the new one
// has more objections to a systematic error.
package learning

import (
	"context"
	"log/slog"
	"sync"

	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/internal/background"
	"example.com/akin/sidecar/radiographs"
	"example.com/akin/sidecar/store"
	"example.com/akin/sidecar/store/blob"
)

// Parts is what a learner works with.
type Parts struct {
	Config      *config.Config
	Catalogue   *catalogue.Catalogue
	Radiographs *radiographs.Radiographs
	Store       *store.Store
	Blobs       blob.Store
	Priority    *background.Priority
	Log         *slog.Logger
}

// Learner decides which model tags the radiographs. It is safe for concurrent use.
type Learner struct {
	cfg         *config.Config
	catalogue   *catalogue.Catalogue
	radiographs *radiographs.Radiographs
	db          *store.Store
	blobs       blob.Store
	priority    *background.Priority
	log         *slog.Logger

	// lifetime is the context of the trainings that outlive their callers, and detached counts those.
	lifetime    context.Context
	endLifetime context.CancelFunc
	detached    sync.WaitGroup
}

// Open starts to tag with the model file that the configuration pins, or else with the site's active model, if any.
func Open(ctx context.Context, parts Parts) (*Learner, error) {
	l := &Learner{
		cfg:         parts.Config,
		catalogue:   parts.Catalogue,
		radiographs: parts.Radiographs,
		db:          parts.Store,
		blobs:       parts.Blobs,
		priority:    parts.Priority,
		log:         parts.Log,
	}
	l.lifetime, l.endLifetime = context.WithCancel(context.Background())
	if l.Pinned() {
		return l, l.usePinned()
	}

	active, err := l.active(ctx)
	if active == nil {
		return l, err
	}
	model, err := l.load(ctx, active)
	if err != nil {
		// Indexing and search go on, and another model can be chosen.
		l.log.Error("the active model cannot be used, so images are not tagged", "error", err)
		return l, nil
	}
	l.radiographs.SetModel(model)
	return l, nil
}

// Pinned tells that the configuration names a model file, which then tags in place of any model of the site.
func (l *Learner) Pinned() bool { return l.cfg.Model != "" }

func (l *Learner) usePinned() error {
	model, err := ReadFile(l.cfg.Model)
	if err != nil {
		return err
	}
	if err := CheckEncoder(model.Model, l.radiographs.Encoder()); err != nil {
		return err
	}
	l.radiographs.SetModel(model)
	return nil
}
