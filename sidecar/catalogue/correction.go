package catalogue

import (
	"context"

	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// keptCorrections holds the corrections of deleted and replaced images, so that the model does not overrule a person
// when an image is stored again. Each is under the name of its working copy, which is a hash that names no patient.
func (c *Catalogue) keptCorrections() store.Notes { return c.db.Notes("corrections") }

func (c *Catalogue) keepCorrection(ctx context.Context, i *record.Instance) error {
	if i.Correction == nil {
		return nil
	}
	return c.keptCorrections().Put(ctx, map[string]any{i.WorkingCopyName(): i.Correction})
}

// carryCorrection gives a new record the correction that belongs to its pixels, if there is one.
func (c *Catalogue) carryCorrection(ctx context.Context, previous, i *record.Instance) error {
	if previous.Pixels == i.Pixels {
		i.Correction = previous.Correction
		return nil
	}
	if err := c.keepCorrection(ctx, previous); err != nil {
		return err
	}
	_, err := c.keptCorrections().Get(ctx, i.WorkingCopyName(), &i.Correction)
	return err
}
