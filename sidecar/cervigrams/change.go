package cervigrams

import (
	"context"
	"image"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/outbox"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// change is a change to a case that is being worked out. That takes a while, so it is done in memory, and is then
// written in one short transaction.
type change struct {
	*Case
	rules *Cervigrams
	// workingCopy is nil until it is needed.
	workingCopy image.Image

	writes  []func(context.Context, *store.Tx) error
	reports []outbox.Candidate
	// dismissed is the UID of an object whose dismissal is among the writes.
	dismissed string
	// faults says of each drawing that was tried why it cannot be used, or has nil.
	faults map[*record.Drawing]error
}

// Describe implements [catalogue.Kind]. It gives a cervigram its signatures, and the markings that came before it.
func (c *Cervigrams) Describe(ctx context.Context, draft catalogue.Draft) (catalogue.Update, error) {
	known := &Case{Image: draft.Record, CervigramDetails: new(record.CervigramDetails)}
	if draft.Record.ID != 0 {
		var err error
		if known, err = c.Case(ctx, draft.Record); err != nil {
			return catalogue.Update{}, err
		}
	}
	known.UpToDate = false
	ch := &change{Case: known, rules: c, workingCopy: draft.WorkingCopy}
	return ch.finish(ctx)
}

// edit applies a function to the present state of a case, and saves the result.
func (c *Cervigrams) edit(ctx context.Context, image *record.Instance, do func(context.Context, *change) error) error {
	_, err := c.catalogue.Change(ctx, image, func(ctx context.Context, i *record.Instance) (catalogue.Update, error) {
		known, err := c.Case(ctx, i)
		if err != nil {
			return catalogue.Update{}, err
		}
		ch := &change{Case: known, rules: c}
		if err := do(ctx, ch); err != nil {
			return catalogue.Update{}, err
		}
		return ch.finish(ctx)
	})
	return err
}

// finish derives what has become outdated, and returns all that must be committed.
func (ch *change) finish(ctx context.Context) (catalogue.Update, error) {
	if ch.outdated() {
		if err := ch.derive(ctx); err != nil {
			return catalogue.Update{}, err
		}
	}
	// This comes before the commit, since nothing looks at the drawings of a case again once it is up to date.
	if err := ch.recordFaults(ctx); err != nil {
		return catalogue.Update{}, err
	}
	return catalogue.Update{Save: ch.save, Reports: ch.reports}, nil
}

// derive works out all that follows from the image, its drawings and the format of the signatures.
func (ch *change) derive(ctx context.Context) error {
	photograph, err := ch.photograph(ctx)
	if err != nil {
		return err
	}
	if neverDescribed := ch.Version == 0; neverDescribed {
		ch.write(ch.inheritFindings)
	}
	if ch.StageBy == "" {
		ch.Stage = ch.Image.Stage
	}
	look := cervigram.Look(photograph)
	ch.Look = look[:]
	ch.Source = fileName(ch.Image.Source)
	ch.Version = cervigram.Version
	ch.UpToDate = true

	if err := ch.carryOwnMarkings(ctx); err != nil {
		return err
	}
	return ch.followDrawings(ctx)
}

func (ch *change) photograph(ctx context.Context) (_ image.Image, err error) {
	if ch.workingCopy == nil {
		ch.workingCopy, err = ch.rules.catalogue.WorkingCopy(ctx, ch.Image)
	}
	return ch.workingCopy, err
}

// write leaves something for the transaction. By then a new image has its ID.
func (ch *change) write(do func(context.Context, *store.Tx) error) { ch.writes = append(ch.writes, do) }

func (ch *change) save(ctx context.Context, tx *store.Tx) error {
	ch.Instance = ch.Image.ID
	// The markings refer to this row, so it is written first.
	if err := tx.SaveCervigramDetails(ctx, ch.CervigramDetails); err != nil {
		return err
	}
	for _, write := range ch.writes {
		if err := write(ctx, tx); err != nil {
			return err
		}
	}
	return nil
}
