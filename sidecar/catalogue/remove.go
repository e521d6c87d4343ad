package catalogue

import (
	"cmp"
	"context"
	"errors"

	"example.com/akin/sidecar/store"
)

// Remove takes an image out of search, thumbnails and training, and withdraws its unsent reports.
func (c *Catalogue) Remove(ctx context.Context, archive, uid string) error {
	ctx, unlock, err := c.Lock(ctx, uid)
	if err != nil {
		return err
	}
	defer unlock()
	i, err := c.Store.Instance(ctx, archive, uid)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	return c.remove(ctx, i)
}

// keptCorrections are those of deleted and replaced images, lest the model overrule a person when an image is
// stored again. Each is under the name of its working copy, a hash that names no patient.
func (c *Catalogue) keptCorrections() store.Notes { return c.Store.Notes("corrections") }

func (c *Catalogue) keepCorrection(ctx context.Context, i *store.Instance) error {
	if i.Correction == nil {
		return nil
	}
	return c.keptCorrections().Put(ctx, map[string]any{i.WorkingCopy(): i.Correction})
}

func (c *Catalogue) remove(ctx context.Context, i *store.Instance) error {
	if err := c.keepCorrection(ctx, i); err != nil {
		return err
	}
	// The pixels go first: if this is cut short, the record remains to tell that there is more to do.
	if err := c.Blobs.Delete(ctx, i.WorkingCopy()); err != nil {
		return err
	}
	return c.Store.Update(ctx, func(tx *store.Tx) error {
		return cmp.Or(tx.Withdraw(ctx, i.Archive, i.SOPInstanceUID), tx.Delete(ctx, i.ID))
	})
}
