package learning

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/akin/features/irma"
	"example.com/akin/features/tagger"
	"example.com/akin/sidecar/radiographs"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
	"example.com/akin/sidecar/store/lock"
)

// candidate is a model that has just been trained.
type candidate struct {
	model *tagger.Model
	set   trainingSet
	// heldOut has the held-out answer for each example.
	heldOut []record.Judgement
}

// Train makes a new version from the stored images. It promotes that if it passes its check, and is no worse than
// the present one. Whatever comes of it, the models that were tainted when it began are then removed.
func (l *Learner) Train(ctx context.Context) (*record.Model, error) {
	ctx, unlock, err := l.db.Locks().TryLock(ctx, trainingLock)
	if errors.Is(err, lock.ErrLocked) {
		return nil, errTrainingAlready
	}
	if err != nil {
		return nil, err
	}
	defer unlock()

	startedAt := time.Now().UTC()
	if err := l.noteTraining(ctx, Training{StartedAt: startedAt, Running: true}); err != nil {
		return nil, err
	}
	trained, err := l.trainAndRemoveTainted(ctx)
	if noteErr := l.noteEndOfTraining(ctx, startedAt, err); noteErr != nil && ctx.Err() == nil {
		l.log.Warn("noting the end of a training", "error", noteErr)
	}
	return trained, err
}

// trainAndRemoveTainted does the work of [Learner.Train]. The caller holds the lock of training.
func (l *Learner) trainAndRemoveTainted(ctx context.Context) (*record.Model, error) {
	attempt, err := l.takeInventory(ctx)
	if err != nil {
		return nil, err
	}
	trained, err := l.tryTraining(ctx, attempt)
	if ctx.Err() != nil {
		// An attempt that was interrupted is made again.
		return trained, err
	}
	if err := l.removeTainted(ctx, attempt.Tainted); err != nil {
		return nil, err
	}
	return trained, err
}

// tryTraining trains a model if there are enough labels, and records the attempt.
func (l *Learner) tryTraining(ctx context.Context, attempt inventory) (*record.Model, error) {
	set, err := l.gather(ctx)
	if err != nil {
		return nil, err
	}
	attempt.Labelled = len(set.examples)
	if attempt.Labelled < l.cfg.Learning.MinImages {
		if err := l.saveAttempt(ctx, attempt); err != nil {
			return nil, err
		}
		return nil, tooFewLabelsError{record.Conflict(l.explainTooFew(attempt))}
	}

	l.log.Info("training a model", "images", attempt.Labelled)
	trained, err := l.trainOn(ctx, set)
	if err != nil {
		return nil, err
	}
	l.log.Info(
		"trained a model",
		"version",
		trained.Version,
		"verdict",
		trained.Check.Verdict,
		"approved",
		trained.Approved,
	)
	if trained.Active {
		if err := l.radiographs.SettleObjections(ctx, attempt.At, trained.Version); err != nil {
			return nil, err
		}
	}
	return trained, l.saveAttempt(ctx, attempt)
}

func (l *Learner) explainTooFew(attempt inventory) string {
	return fmt.Sprintf(
		"%d of %d stored radiographs have a label, from their header or a correction, and training needs %d",
		attempt.Labelled,
		attempt.Images,
		l.cfg.Learning.MinImages,
	)
}

func (l *Learner) trainOn(ctx context.Context, set trainingSet) (*record.Model, error) {
	options := tagger.Options{Encoder: l.radiographs.Encoder(), Hierarchy: l.radiographs.Hierarchy()}
	options.TemporaryFolder = l.cfg.TemporaryFolder()
	model, err := tagger.Train(l.priority.BehindSearches(ctx), set.examples, options)
	if err != nil {
		return nil, err
	}
	c := candidate{model: model}
	for n, verdict := range model.HeldOut() {
		if verdict.Withdrawn {
			continue
		}
		c.set.add(set.examples[n], set.images[n])
		c.heldOut = append(c.heldOut, judgeExample(verdict, set.examples[n]))
	}
	if len(c.heldOut) < l.cfg.Learning.MinImages {
		const message = "only %d of %d labelled images could be read, and training needs %d; see `akin failures list`"
		return nil, record.Conflict(fmt.Sprintf(message, len(c.heldOut), len(set.examples), l.cfg.Learning.MinImages))
	}

	check, promote, err := l.check(ctx, c)
	if err != nil {
		return nil, err
	}
	saved, err := l.save(ctx, c, check)
	if err != nil || !promote {
		return saved, err
	}
	return l.promote(ctx, saved)
}

// judgeExample returns the held-out answer for an example. It counts as evident only the axes on which the model doubts
// the label. A model can be sure that a label is wrong and yet be unsure what is right. The nearest image that
// differs from the label then says what the pixels show.
func judgeExample(verdict tagger.Verdict, example tagger.Example) record.Judgement {
	alternatives := []irma.Code{verdict.Answer.Code}
	for _, neighbour := range verdict.Answer.Neighbours {
		alternatives = append(alternatives, neighbour.Code)
	}

	judgement := radiographs.Judge(verdict.Answer)
	judgement.Evident = irma.Unknown
	for _, axis := range irma.Axes {
		if verdict.Doubt[axis] < tagger.DefaultAuditCut {
			continue
		}
		contradictsLabel := func(other irma.Code) bool {
			return irma.Unknown.WithAxis(axis, other[axis]).Conflicts(example.Code)
		}
		if n := slices.IndexFunc(alternatives, contradictsLabel); n >= 0 {
			judgement.Evident[axis] = alternatives[n][axis]
		}
	}
	return judgement
}

// save stores a candidate as the next version, which is not yet active.
func (l *Learner) save(ctx context.Context, c candidate, check record.ModelCheck) (*record.Model, error) {
	earlier, err := l.Models(ctx)
	if err != nil {
		return nil, err
	}
	info := c.model.Info()
	m := &record.Model{
		Version:   nextVersion(earlier).Version,
		TrainedAt: time.Now().UTC(),
		Check:     check,
		Encoder:   info.Encoder,
		Images:    info.Examples,
		Classes:   info.Classes,
	}
	file, err := c.model.MarshalBinary()
	if err != nil {
		return nil, err
	}
	if err := l.blobs.Put(ctx, blobName(m), file); err != nil {
		return nil, err
	}
	if err := l.saveEvaluation(ctx, m, c); err != nil {
		return nil, err
	}

	return m, l.db.Update(ctx, func(tx *store.Tx) error {
		for n, i := range c.set.images {
			// The patient may have been forgotten while the model was being trained.
			forgotten, err := tx.Blocked(ctx, record.ForgottenPatient(i.patientKey))
			if err != nil {
				return err
			}
			m.Tainted = m.Tainted || forgotten
			if err := tx.SaveTrainingPatient(ctx, m.Name(), i.patientKey); err != nil {
				return err
			}
			picture := &record.Instance{ID: i.id, Pixels: i.pixels}
			if err := tx.SaveJudgement(ctx, m.Name(), picture, c.heldOut[n]); err != nil {
				return err
			}
		}
		return tx.SaveModel(ctx, m)
	})
}

// promote makes a model the active one. It inherits its predecessor's approval.
func (l *Learner) promote(ctx context.Context, successor *record.Model) (*record.Model, error) {
	return l.edit(ctx, successor.Version, func(m *record.Model) error {
		// The predecessor is read under the lock, so that no approval or rollback comes between.
		predecessor, err := l.active(ctx)
		if err != nil {
			return err
		}
		// A patient may have been forgotten during the training. A model that never learnt from them then stays.
		if m.Tainted && predecessor != nil && !predecessor.Tainted {
			m.Check.Verdict = "not promoted, as it learnt from a patient who has been forgotten"
			return nil
		}
		m.Active = true
		m.Approved = predecessor != nil && predecessor.Approved
		return nil
	})
}
