package catalogue

import (
	"context"

	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// Get returns the record of an image in an archive, or [record.ErrNotFound].
func (c *Catalogue) Get(ctx context.Context, archive, uid string) (*record.Instance, error) {
	return c.db.Instance(ctx, archive, uid)
}

// GetByIDs returns those of some records that still exist, by ID.
func (c *Catalogue) GetByIDs(ctx context.Context, ids []int64) (map[int64]*record.Instance, error) {
	return c.db.InstancesByID(ctx, ids)
}

// List returns up to limit of the selected records, newest first.
func (c *Catalogue) List(ctx context.Context, selection record.Selection, limit int) ([]*record.Instance, error) {
	if index := c.listIndex.Load(); index != nil {
		return c.db.InstancesUsing(ctx, *index, selection, limit)
	}
	return c.db.Instances(ctx, selection, limit)
}

// ListWith makes filtered lists quicker with an index, which a [Mirror] must keep up to date from now on.
func (c *Catalogue) ListWith(index store.ListIndex) { c.listIndex.Store(&index) }

// Each calls visit for every selected record, newest first, until it returns an error.
// No query is open during a call, so visit may change the catalogue.
func (c *Catalogue) Each(ctx context.Context, selection record.Selection, visit func(*record.Instance) error) error {
	return c.db.Pages(ctx, selection, func(page []*record.Instance) error {
		for _, i := range page {
			if err := visit(i); err != nil {
				return err
			}
		}
		return nil
	})
}

// Count returns the number of selected records.
func (c *Catalogue) Count(ctx context.Context, selection record.Selection) (int, error) {
	return c.db.Count(ctx, selection)
}

// CountUpTo returns the number of selected records, or limit if there are more. It is quick in a large archive.
func (c *Catalogue) CountUpTo(ctx context.Context, selection record.Selection, limit int) (int, error) {
	return c.db.CountUpTo(ctx, selection, limit)
}

// CountByArchive returns the number of images that pass a filter, for each archive that has any.
func (c *Catalogue) CountByArchive(ctx context.Context, filter record.Filter) (map[string]int, error) {
	total := map[string]int{}
	for name, kind := range c.kinds {
		if !filter.AdmitsKind(name) {
			continue
		}
		ofKind := filter
		ofKind.Kinds = []record.Kind{name}
		counts, err := kind.CountByArchive(ctx, ofKind)
		if err != nil {
			return nil, err
		}
		for archive, n := range counts {
			total[archive] += n
		}
	}
	return total, nil
}
