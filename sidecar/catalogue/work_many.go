package catalogue

import (
	"context"

	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// AddWorkOnMany saves what a person has said about several pictures at once, all or nothing. It returns once their
// records show it. The function makeWork runs in the same transaction, and may write rows of its own.
func (c *Catalogue) AddWorkOnMany(
	ctx context.Context, person string, makeWork func(*store.Tx) ([]*record.Work, error),
) error {
	var behind []int64
	err := c.db.Update(ctx, func(tx *store.Tx) error {
		work, err := makeWork(tx)
		if err != nil {
			return err
		}
		for _, w := range work {
			picture := &record.Instance{Archive: w.Archive, Pixels: w.Pixels}
			if err := sign(ctx, tx.Queries, picture, []*record.Work{w}, record.Editor{Name: person}); err != nil {
				return err
			}
			ids, err := tx.SaveWork(ctx, w)
			if err != nil {
				return err
			}
			behind = append(behind, ids...)
		}
		return nil
	})
	if err != nil {
		return err
	}
	// The work is saved, so it must show even if the caller has hung up.
	return c.catchUp(context.WithoutCancel(ctx), behind)
}
