// Package learning trains models on the site's own images, checks them on
// held-out patients, and keeps their versions. Its labels come from headers and
// from people, never from a model.
package learning

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"sync/atomic"

	"example.com/akin/features/tagger"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/store"
)

// Learner decides which model the catalogue tags with.
type Learner struct {
	catalogue *catalogue.Catalogue
	log       *slog.Logger
	training  atomic.Bool
}

// Open gives the catalogue the pinned model, or else the active one of the site, if there is one.
func Open(ctx context.Context, c *catalogue.Catalogue, log *slog.Logger) (*Learner, error) {
	l := &Learner{catalogue: c, log: log}
	if path := c.Config.Model; path != "" {
		model, err := ReadFile(path)
		if err == nil {
			err = CheckEncoder(model.Model, c.Encoder)
		}
		if err != nil {
			return nil, err
		}
		c.SetModel(model)
		return l, nil
	}
	active, err := l.active(ctx)
	if active == nil {
		return l, err
	}
	if model, err := l.load(ctx, active); err == nil {
		c.SetModel(model)
	} else { // indexing and search go on, and another model can be chosen
		log.Error("the active model cannot be used, so images are not tagged", "error", err)
	}
	return l, nil
}

// ReadFile reads a model that the operator chose, and so has approved. It is named by its content.
func ReadFile(path string) (*catalogue.Model, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > tagger.MaxModelBytes {
		return nil, fmt.Errorf("model %s: %w", path, tagger.ErrNotModel)
	}
	file, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("model: %w", err)
	}
	model, err := tagger.UnmarshalModel(file)
	if err != nil {
		return nil, fmt.Errorf("model %s: %w", path, err)
	}
	checksum := file[len(file)-sha256.Size:] // a model file ends in its own
	return &catalogue.Model{Model: model, Name: fmt.Sprintf("file-%x", checksum[:4]), Approved: true}, nil
}

// CheckEncoder returns an error unless the model can work with the installed encoder, which may be nil.
func CheckEncoder(model *tagger.Model, encoder tagger.Embedder) error {
	if needed := model.Info().Encoder; needed != "" && (encoder == nil || encoder.Name() != needed) {
		return catalogue.Conflict("the model was trained with the encoder " + needed + ", which is not installed; run `akin encoder pull`")
	}
	return nil
}

func fileName(m *store.Model) string { return store.ModelFolder + "/" + m.Name() + ".akin" }

func (l *Learner) load(ctx context.Context, record *store.Model) (*catalogue.Model, error) {
	file, err := l.catalogue.Blobs.Get(ctx, fileName(record))
	var model *tagger.Model
	if err == nil {
		model, err = tagger.UnmarshalModel(file)
	}
	if err == nil {
		err = CheckEncoder(model, l.catalogue.Encoder)
	}
	if err != nil {
		return nil, fmt.Errorf("model %d: %w", record.Version, err)
	}
	return &catalogue.Model{Model: model, Name: record.Name(), Approved: record.Approved}, nil
}

// active returns the record of the site's active model, or nil.
func (l *Learner) active(ctx context.Context) (*store.Model, error) {
	models, err := l.catalogue.Store.Models(ctx)
	if i := slices.IndexFunc(models, func(m *store.Model) bool { return m.Active }); i >= 0 {
		return models[i], nil
	}
	return nil, err
}

// Use makes a version the one that tags. It changes no report.
func (l *Learner) Use(ctx context.Context, version int) (*store.Model, error) {
	if l.catalogue.Config.Model != "" {
		return nil, catalogue.Conflict("the configuration pins a model file; remove its `model` key first")
	}
	if _, chosen, err := l.find(ctx, version); err == nil && chosen.Tainted {
		return nil, catalogue.Conflict("the model learnt from a patient who has been forgotten")
	}
	return l.edit(ctx, version, func(m *store.Model) { m.Active = true })
}

// Approve lets a version's answers enter patients' records, and those of the models that succeed it.
func (l *Learner) Approve(ctx context.Context, version int) (*store.Model, error) {
	return l.edit(ctx, version, func(m *store.Model) { m.Approved = true })
}

// find returns the records of all models, and among them that of a version whose file is there.
func (l *Learner) find(ctx context.Context, version int) (all []*store.Model, found *store.Model, err error) {
	if all, err = l.catalogue.Store.Models(ctx); err != nil {
		return nil, nil, err
	}
	i := slices.IndexFunc(all, func(m *store.Model) bool { return m.Version == version && !m.Removed })
	if i < 0 {
		return nil, nil, fmt.Errorf("model %d: %w", version, store.ErrNotFound)
	}
	return all, all[i], nil
}

// lockModels is held from reading the models' records to handing one to the catalogue.
func (l *Learner) lockModels(ctx context.Context) (held context.Context, unlock func(), err error) {
	return l.catalogue.Store.Lock(ctx, "models")
}

// edit changes a model's record, keeps one model at most active, and tags with that one.
func (l *Learner) edit(ctx context.Context, version int, change func(*store.Model)) (*store.Model, error) {
	ctx, unlock, err := l.lockModels(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	models, chosen, err := l.find(ctx, version)
	if err != nil {
		return nil, err
	}
	change(chosen)
	model, err := l.load(ctx, chosen)
	if err != nil {
		return nil, err
	}
	err = l.catalogue.Store.Update(ctx, func(tx *store.Tx) (err error) {
		for _, m := range models {
			m.Active = m.Active && (m == chosen || !chosen.Active)
			err = errors.Join(err, tx.SaveModel(ctx, m))
		}
		return err
	})
	if err == nil && chosen.Active && l.catalogue.Config.Model == "" {
		l.catalogue.SetModel(model)
	}
	return chosen, err
}
