package catalogue

import (
	"context"

	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// FillAttributes gives stored images the attributes that the version which indexed them did not keep.
// The function read returns what can be learnt of an image's present record. An attribute that it has already stays.
//
// The images are not described again, so their digests, tags and reports stay as they are, and nobody is told.
// It needs no image's lock. A change that is under way saves the record as it was, which is then filled once more.
func (c *Catalogue) FillAttributes(
	ctx context.Context, ids []int64, read func(*record.Instance) map[string]string,
) error {
	return c.db.Update(ctx, func(tx *store.Tx) error {
		images, err := tx.InstancesByID(ctx, ids)
		if err != nil {
			return err
		}
		for _, i := range images {
			addAttributes(i, read(i))
			i.LookupVersion = record.LookupVersion
			if err := tx.SaveAttributes(ctx, i); err != nil {
				return err
			}
		}
		for kind := range c.kinds {
			c.followCommit(ctx, tx, kind)
		}
		return nil
	})
}

func addAttributes(i *record.Instance, attributes map[string]string) {
	if i.Attributes == nil {
		i.Attributes = map[string]string{}
	}
	for name, value := range attributes {
		if _, has := i.Attributes[name]; !has {
			i.Attributes[name] = value
		}
	}
}

// attributesDiffer tells whether an image has come again with another value of an attribute that its record has.
func attributesDiffer(previous, i *record.Instance) bool {
	for name, value := range previous.Attributes {
		if i.Attributes[name] != value {
			return true
		}
	}
	return false
}

// CountUnfilled returns, by archive, how many images of a filter's kinds and archives a look-up may still miss.
func (c *Catalogue) CountUnfilled(ctx context.Context, filter record.Filter) (map[string]int, error) {
	return c.db.CountUnfilled(ctx, filter)
}

// IsFillingFromRecords tells whether any stored record has yet to be prepared for look-up after an upgrade.
func (c *Catalogue) IsFillingFromRecords(ctx context.Context) (bool, error) {
	unfilled, err := c.db.UnfilledInstances(ctx, 1)
	return len(unfilled) > 0, err
}

// HasUnfilled tells whether [Catalogue.CountUnfilled] would count any image.
func (c *Catalogue) HasUnfilled(ctx context.Context, filter record.Filter) (bool, error) {
	return c.db.HasUnfilled(ctx, filter)
}
