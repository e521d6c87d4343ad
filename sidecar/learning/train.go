package learning

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/akin/features/irma"
	"example.com/akin/features/tagger"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/store"
)

// Train makes a new version from the stored images, and promotes it if it passes
// its check and is no worse than the present one.
func (l *Learner) Train(ctx context.Context) (*store.Model, error) {
	ctx, unlock, err := l.catalogue.Store.TryLock(ctx, "training")
	if errors.Is(err, store.ErrLocked) {
		return nil, catalogue.Conflict("a model is being trained already")
	} else if err != nil {
		return nil, err
	}
	defer unlock()
	l.training.Store(true)
	defer l.training.Store(false)
	c := l.catalogue
	stock, err := l.stock(ctx)
	if err != nil {
		return nil, err
	}
	set, err := l.gather(ctx)
	if err != nil {
		return nil, err
	}
	if stock.Labelled = len(set.examples); stock.Labelled < c.Config.Learning.MinImages {
		return nil, cmp.Or(l.noteAttempt(ctx, stock), error(catalogue.Conflict(l.tooFew(stock))))
	}
	l.log.Info("training a model", "images", stock.Labelled)
	model, err := tagger.Train(ctx, set.examples, tagger.Options{Encoder: c.Encoder, Hierarchy: c.Hierarchy})
	if err != nil {
		return nil, err
	}
	judgements := make([]store.Judgement, len(set.examples))
	for n, verdict := range model.HeldOut() {
		judgements[n] = judge(verdict, set.examples[n].Code)
		judgements[n].Corrected = set.examples[n].Trusted
	}
	check, promote, err := l.check(ctx, set, judgements)
	if err != nil {
		return nil, err
	}
	record, err := l.keep(ctx, model, check, set, judgements)
	if err == nil && promote {
		record, err = l.promote(ctx, record)
	}
	if err != nil {
		return nil, err
	}
	l.log.Info("trained a model", "version", record.Version, "verdict", check.Verdict, "approved", record.Approved)
	return record, l.noteAttempt(ctx, stock)
}

// judge holds against a label only the axes on which the model doubts it. A model can be sure
// that a label is wrong and yet unsure what is right; the nearest image that differs then says what.
func judge(verdict tagger.Verdict, label irma.Code) store.Judgement {
	j, rivals := catalogue.Judge(verdict.Answer), []irma.Code{verdict.Answer.Code}
	for _, neighbour := range verdict.Answer.Neighbours {
		rivals = append(rivals, neighbour.Code)
	}
	j.Evident = irma.Unknown
	for _, axis := range irma.Axes {
		conflicts := func(rival irma.Code) bool { return irma.Unknown.WithAxis(axis, rival[axis]).Conflicts(label) }
		if n := slices.IndexFunc(rivals, conflicts); n >= 0 && verdict.Doubt[axis] >= tagger.DefaultAuditCut {
			j.Evident[axis] = rivals[n][axis]
		}
	}
	return j
}

func (l *Learner) tooFew(s stock) string {
	return fmt.Sprintf("%d of %d stored radiographs have a label, from their header or a correction, and training needs %d",
		s.Labelled, s.Images, l.catalogue.Config.Learning.MinImages)
}

// keep stores a model as the next version, not yet active.
func (l *Learner) keep(ctx context.Context, model *tagger.Model, check store.Check, set trainingSet, judgements []store.Judgement) (*store.Model, error) {
	c := l.catalogue
	models, err := c.Store.Models(ctx)
	if err != nil {
		return nil, err
	}
	info := model.Info()
	record := &store.Model{
		Version: len(models) + 1, TrainedAt: time.Now().UTC(), Check: check,
		Encoder: info.Encoder, Images: info.Examples, Classes: info.Classes,
	}
	file, err := model.MarshalBinary()
	if err != nil {
		return nil, err
	}
	if err := c.Blobs.Put(ctx, fileName(record), file); err != nil {
		return nil, err
	}
	if err := l.keepEvaluation(ctx, record, set, judgements); err != nil {
		return nil, err
	}
	return record, c.Store.Update(ctx, func(tx *store.Tx) error {
		for n, i := range set.records {
			forgotten, err := tx.Barred(ctx, store.PatientBar(i.PatientKey())) // while it was being trained
			if err := cmp.Or(err, tx.NoteTaught(ctx, record.Name(), i.PatientKey())); err != nil {
				return err
			}
			record.Tainted = record.Tainted || forgotten
			if err := tx.SaveJudgement(ctx, record.Name(), i, judgements[n]); err != nil {
				return err
			}
		}
		return tx.SaveModel(ctx, record)
	})
}

// promote makes a model the active one. It inherits its predecessor's approval.
func (l *Learner) promote(ctx context.Context, record *store.Model) (*store.Model, error) {
	present, err := l.active(ctx)
	if err != nil {
		return nil, err
	}
	return l.edit(ctx, record.Version, func(m *store.Model) { m.Active, m.Approved = true, present != nil && present.Approved })
}
