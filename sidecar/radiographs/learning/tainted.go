package learning

import (
	"context"
	"errors"
	"slices"

	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store/lock"
)

// A tainted model learnt from a patient who has been forgotten, and is removed with its held-out answers.
// Where Akin trains by itself, the active one first gets one attempt at a successor, and tags until that ends.
//
// A training that is cut short may leave the file of the next version without its record. Nothing tells whom that
// learnt from, so it is removed with the tainted ones.

const errTainted = record.Conflict("the model learnt from a patient who has been forgotten")

// Taint marks the models that learnt from a patient who is being forgotten, and removes those that need no successor.
func (l *Learner) Taint(ctx context.Context, names []string) error {
	if err := l.markTainted(ctx, names); err != nil {
		return err
	}
	return l.removeTaintedUnlessTraining(ctx)
}

func (l *Learner) markTainted(ctx context.Context, names []string) error {
	if len(names) == 0 {
		return nil
	}
	return l.withModels(ctx, func(ctx context.Context, models []*record.Model) error {
		for _, m := range models {
			if slices.Contains(names, m.Name()) {
				m.Tainted = true
			}
		}
		return l.saveModels(ctx, models)
	})
}

// trainsByItself tells that the learner makes new models without being asked.
func (l *Learner) trainsByItself() bool { return !l.Pinned() && l.cfg.Learning.Automatic }

// mustGo tells whether a model is to be removed at once.
// The version attempted, if it is not 0, has had its attempt at a successor.
func (l *Learner) mustGo(m *record.Model, attempted int) bool {
	awaitsSuccessor := m.Active && l.trainsByItself() && m.Version != attempted
	return m.Tainted && !m.Removed && !awaitsSuccessor
}

// removeTaintedUnlessTraining leaves the work to a training that is under way, as that may be about to promote one
// of the models.
func (l *Learner) removeTaintedUnlessTraining(ctx context.Context) error {
	models, err := l.Models(ctx)
	if err != nil {
		return err
	}
	hasUnrecordedFile, err := l.blobs.Has(ctx, blobName(nextVersion(models)))
	if err != nil {
		return err
	}
	if !hasUnrecordedFile && !slices.ContainsFunc(models, func(m *record.Model) bool { return l.mustGo(m, 0) }) {
		return nil
	}
	ctx, unlock, err := l.db.Locks().TryLock(ctx, trainingLock)
	if errors.Is(err, lock.ErrLocked) {
		return nil
	}
	if err != nil {
		return err
	}
	defer unlock()
	return l.removeTainted(ctx, 0)
}

// removeTainted removes the models that [Learner.mustGo] picks, and the file that has no record.
// The caller holds the lock of training.
func (l *Learner) removeTainted(ctx context.Context, attempted int) error {
	return l.withModels(ctx, func(ctx context.Context, models []*record.Model) error {
		for _, m := range models {
			if !l.mustGo(m, attempted) {
				continue
			}
			if m.Active && !l.Pinned() {
				l.log.Warn(
					"tagging stops, as the model learnt from a forgotten patient and has no successor",
					"model",
					m.Name(),
				)
			}
			if err := l.remove(ctx, m); err != nil {
				return err
			}
			if err := l.db.PurgeDeleted(ctx); err != nil {
				return err
			}
		}
		return l.blobs.Delete(ctx, blobName(nextVersion(models)))
	})
}
