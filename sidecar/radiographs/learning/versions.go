package learning

import (
	"context"
	"errors"
	"fmt"

	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// Models returns the records of all the site's models, oldest first.
func (l *Learner) Models(ctx context.Context) ([]*record.Model, error) { return l.db.Models(ctx) }

// active returns the record of the site's active model, or nil.
func (l *Learner) active(ctx context.Context) (*record.Model, error) {
	models, err := l.Models(ctx)
	for _, m := range models {
		if m.Active {
			return m, nil
		}
	}
	return nil, err
}

// nextVersion returns a record that has only the number of the version which follows all the site's models.
func nextVersion(models []*record.Model) *record.Model {
	return &record.Model{Version: len(models) + 1}
}

// findVersion returns the record of a version whose file has not been removed.
// For one that was removed as tainted, it returns the record along with errTainted.
func findVersion(models []*record.Model, version int) (*record.Model, error) {
	for _, m := range models {
		if m.Version != version {
			continue
		}
		if !m.Removed {
			return m, nil
		}
		if m.Tainted {
			return m, errTainted
		}
	}
	return nil, fmt.Errorf("model %d: %w", version, record.ErrNotFound)
}

// withModels calls do with the records of all models. It keeps other changes away until do has saved them and has
// chosen the model that tags.
func (l *Learner) withModels(ctx context.Context, do func(context.Context, []*record.Model) error) error {
	ctx, unlock, err := l.db.Locks().Lock(ctx, "models")
	if err != nil {
		return err
	}
	defer unlock()
	models, err := l.Models(ctx)
	if err != nil {
		return err
	}
	return do(ctx, models)
}

func (l *Learner) saveModels(ctx context.Context, models []*record.Model) error {
	return l.db.Update(ctx, func(tx *store.Tx) error {
		for _, m := range models {
			if err := tx.SaveModel(ctx, m); err != nil {
				return err
			}
		}
		return nil
	})
}

// Use makes a version the one that tags. The reports that are written stay, but a version that is not approved
// writes no new ones.
func (l *Learner) Use(ctx context.Context, version int) (*record.Model, error) {
	if l.Pinned() {
		return nil, record.Conflict("the configuration pins a model file; remove its `model` key first")
	}
	return l.edit(ctx, version, func(m *record.Model) error {
		if m.Tainted {
			return errTainted
		}
		m.Active = true
		return nil
	})
}

// Approve lets a version's answers enter patients' records, and those of the models that succeed it.
func (l *Learner) Approve(ctx context.Context, version int) (*record.Model, error) {
	return l.edit(ctx, version, func(m *record.Model) error {
		m.Approved = true
		return nil
	})
}

// edit changes a model's record. If the model is then active, no other is, and it tags from now on.
func (l *Learner) edit(
	ctx context.Context,
	version int,
	change func(*record.Model) error,
) (chosen *record.Model, err error) {
	err = l.withModels(ctx, func(ctx context.Context, models []*record.Model) error {
		chosen, err = findVersion(models, version)
		if err != nil {
			return err
		}
		if err := change(chosen); err != nil {
			return err
		}
		// A model that cannot be loaded must become neither active nor approved.
		model, err := l.load(ctx, chosen)
		if err != nil {
			return err
		}
		if chosen.Active {
			if err := l.radiographs.ReviveObjections(ctx, version); err != nil {
				return err
			}
			for _, m := range models {
				m.Active = m == chosen
			}
		}
		if err := l.saveModels(ctx, models); err != nil {
			return err
		}
		if chosen.Active && !l.Pinned() {
			l.radiographs.SetModel(model)
		}
		return nil
	})
	return chosen, err
}

// Remove deletes the file of a version that is tainted, or is not the active one. Its line in the list stays.
// It is no error if Akin has already removed a tainted version by itself.
func (l *Learner) Remove(ctx context.Context, version int) (chosen *record.Model, err error) {
	err = l.withModels(ctx, func(ctx context.Context, models []*record.Model) error {
		chosen, err = findVersion(models, version)
		if errors.Is(err, errTainted) {
			return nil
		}
		if err != nil {
			return err
		}
		if chosen.Active && !chosen.Tainted {
			return record.Conflict("the model is the active one; train or use another first")
		}
		return l.remove(ctx, chosen)
	})
	return chosen, err
}

// remove deletes a model's file and its held-out answers. The caller is within [Learner.withModels].
func (l *Learner) remove(ctx context.Context, m *record.Model) error {
	if err := l.blobs.Delete(ctx, blobName(m)); err != nil {
		return err
	}
	if m.Active && !l.Pinned() {
		l.radiographs.SetModel(nil)
	}
	m.Removed = true
	m.Active = false
	return l.db.Update(ctx, func(tx *store.Tx) error {
		if err := tx.SaveModel(ctx, m); err != nil {
			return err
		}
		return tx.DeleteJudgements(ctx, m.Name())
	})
}
