package learning

import (
	"context"
	"errors"
	"slices"

	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/store"
)

// Taint marks the models that learnt from a patient who is being forgotten. The
// active one goes on tagging until a new one, which is then due, takes its place.
func (l *Learner) Taint(ctx context.Context, names []string) error {
	ctx, unlock, err := l.lockModels(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	return l.catalogue.Store.Update(ctx, func(tx *store.Tx) error {
		models, err := tx.Models(ctx)
		for _, m := range models {
			if slices.Contains(names, m.Name()) {
				m.Tainted = true
				err = errors.Join(err, tx.SaveModel(ctx, m))
			}
		}
		return err
	})
}

// Remove deletes the file of a version that is tainted or not the active one. Its line in the list stays.
func (l *Learner) Remove(ctx context.Context, version int) (*store.Model, error) {
	ctx, unlock, err := l.lockModels(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	_, chosen, err := l.find(ctx, version)
	if err != nil {
		return nil, err
	}
	if chosen.Active && !chosen.Tainted {
		return nil, catalogue.Conflict("the model is the active one; train or use another first")
	}
	if err := l.catalogue.Blobs.Delete(ctx, fileName(chosen)); err != nil {
		return nil, err
	}
	if chosen.Active && l.catalogue.Config.Model == "" {
		l.catalogue.SetModel(nil)
	}
	chosen.Removed, chosen.Active = true, false
	return chosen, l.catalogue.Store.Update(ctx, func(tx *store.Tx) error {
		return errors.Join(tx.SaveModel(ctx, chosen), tx.DeleteJudgements(ctx, chosen.Name()))
	})
}
