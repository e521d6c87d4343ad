package cervigrams

import (
	"context"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/cervigrams/index"
	"example.com/akin/sidecar/record"
)

// mirroredIndex is an index with the mirror that keeps it in step with the database.
type mirroredIndex struct {
	*index.Index
	mirror *catalogue.Mirror
}

// LoadIndex fills the index of the default method, so that no search has to wait for that.
func (c *Cervigrams) LoadIndex(ctx context.Context) error {
	_, err := c.currentIndex(ctx, cervigram.Polar)
	return err
}

// currentIndex returns the index for a method, with every change that any node has committed.
func (c *Cervigrams) currentIndex(ctx context.Context, method cervigram.Method) (*index.Index, error) {
	c.mu.Lock()
	if c.indexes[method] == nil {
		c.indexes[method] = c.newIndex(method)
	}
	x := c.indexes[method]
	c.mu.Unlock()
	return x.Index, x.mirror.Sync(ctx)
}

func (c *Cervigrams) newIndex(method cervigram.Method) *mirroredIndex {
	x := index.New(method)
	// The stored signatures serve the default method. The others work from the outlines.
	needsOutlines := method != cervigram.Polar
	update := func(ctx context.Context, after int64) error {
		return c.db.RevisedCervigrams(ctx, after, needsOutlines, x.Put)
	}
	load := func(ctx context.Context) error { return update(ctx, 0) }
	return &mirroredIndex{x, c.catalogue.NewMirror(record.Cervigram, catalogue.Index{Load: load, Update: update})}
}
