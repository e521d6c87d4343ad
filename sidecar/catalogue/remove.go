package catalogue

import (
	"context"
	"errors"

	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// Remove takes an image out of lists, searches and training, and withdraws its unsent reports.
// People's work on it is kept for a time. An image that is not in the catalogue is no error.
func (c *Catalogue) Remove(ctx context.Context, archive, uid string) error {
	return c.WithLock(ctx, uid, func(ctx context.Context) error {
		i, err := c.db.Instance(ctx, archive, uid)
		if errors.Is(err, record.ErrNotFound) {
			return nil
		}
		if err != nil {
			return err
		}
		return c.remove(ctx, i)
	})
}

func (c *Catalogue) remove(ctx context.Context, i *record.Instance) error {
	// The pixels go first. If this is cut short, the record remains to tell that there is more to do.
	if err := c.blobs.Delete(ctx, i.WorkingCopyName()); err != nil {
		return err
	}
	return c.db.Update(ctx, func(tx *store.Tx) error {
		if err := c.outbox.ImageRemoved(ctx, tx, i); err != nil {
			return err
		}
		if err := tx.PictureLeft(ctx, i); err != nil {
			return err
		}
		c.followCommit(ctx, tx, i.Kind)
		return tx.DeleteInstance(ctx, i)
	})
}
