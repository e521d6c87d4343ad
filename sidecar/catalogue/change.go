package catalogue

import (
	"context"

	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// Change applies an edit to the present record of an image, saves the result, and returns it.
// The record that is passed in only names the image, and may be stale.
func (c *Catalogue) Change(ctx context.Context, image *record.Instance, edit Edit) (*record.Instance, error) {
	return c.edit(ctx, image, edit, c.save)
}

// Report is [Catalogue.Change] for an edit that only offers reports, and so saves no record.
// It returns how many reports the outbox has queued.
func (c *Catalogue) Report(ctx context.Context, image *record.Instance, edit Edit) (queued int, err error) {
	_, err = c.edit(ctx, image, edit, func(ctx context.Context, tx *store.Tx, i *record.Instance, u Update) (err error) {
		queued, err = c.apply(ctx, tx, i, u)
		return err
	})
	return queued, err
}

// edit reads the present record under the image's lock, edits it, and hands the result to write in a transaction.
func (c *Catalogue) edit(
	ctx context.Context, image *record.Instance, edit Edit,
	write func(context.Context, *store.Tx, *record.Instance, Update) error,
) (present *record.Instance, err error) {
	err = c.WithLock(ctx, image.SOPInstanceUID, func(ctx context.Context) error {
		present, err = c.db.InstanceByID(ctx, image.ID)
		if err != nil {
			return err
		}
		update, err := edit(ctx, present)
		if err != nil {
			return err
		}
		return c.db.Update(ctx, func(tx *store.Tx) error { return write(ctx, tx, present, update) })
	})
	if err != nil {
		return nil, err
	}
	return present, nil
}

// save writes a record with all that goes with it. Every new or changed record passes through here.
func (c *Catalogue) save(ctx context.Context, tx *store.Tx, i *record.Instance, update Update) error {
	if err := checkBlocklist(ctx, tx.Queries, i.Archive, i.SOPInstanceUID, i.PatientKey()); err != nil {
		return err
	}
	if err := tx.SaveInstance(ctx, i, update.SearchKey); err != nil {
		return err
	}
	c.followCommit(ctx, tx, i.Kind)
	_, err := c.apply(ctx, tx, i, update)
	return err
}

// apply writes a kind's own rows, and offers its reports to the outbox. It returns how many were queued.
func (c *Catalogue) apply(ctx context.Context, tx *store.Tx, i *record.Instance, update Update) (int, error) {
	if update.Save != nil {
		if err := update.Save(ctx, tx); err != nil {
			return 0, err
		}
	}
	total := 0
	for _, candidate := range update.Reports {
		queued, err := c.outbox.Consider(ctx, tx, i, candidate)
		if err != nil {
			return 0, err
		}
		if queued {
			total++
		}
	}
	return total, nil
}
