package radiographs

import (
	"context"

	"example.com/akin/features/radiograph"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/radiographs/index"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// KeyIndex finds the stored radiographs whose search keys are nearest to a query's.
type KeyIndex interface {
	// Load does beforehand what the first search would otherwise have to wait for.
	Load(ctx context.Context) error
	// Nearest returns the IDs of the n nearest radiographs that pass a filter, nearest first.
	Nearest(ctx context.Context, key *radiograph.Key, filter record.Filter, n int) ([]int64, error)
	// CountByArchive counts the radiographs that pass a filter.
	CountByArchive(ctx context.Context, filter record.Filter) (map[string]int, error)
}

// databaseIndex is pgvector's index, which PostgreSQL keeps up to date by itself.
type databaseIndex struct{ *store.Store }

// IndexInDatabase returns the index of a PostgreSQL database, which all nodes of a cluster share.
func IndexInDatabase(db *store.Store) KeyIndex { return databaseIndex{db} }

func (databaseIndex) Load(context.Context) error { return nil }

func (x databaseIndex) Nearest(ctx context.Context, key *radiograph.Key, filter record.Filter, n int) ([]int64, error) {
	return x.NearestVectors(ctx, key, filter, n)
}

// memoryIndex holds every key in memory.
type memoryIndex struct {
	catalogue *catalogue.Catalogue
	db        *store.Store
	mirror    *catalogue.Mirror
	// keys is nil until the mirror is loaded.
	keys *index.Index
}

// IndexInMemory returns an index for a catalogue that only this process changes.
func IndexInMemory(c *catalogue.Catalogue, db *store.Store) KeyIndex {
	x := &memoryIndex{catalogue: c, db: db}
	x.mirror = c.NewMirror(record.Radiograph, catalogue.Index{Load: x.readAll, Update: x.readRevised})
	return x
}

func (x *memoryIndex) readAll(ctx context.Context) (err error) {
	x.keys, err = index.Build(func(put func(record.Facets, *radiograph.Key)) error {
		return x.db.RadiographKeys(ctx, put)
	})
	return err
}

func (x *memoryIndex) readRevised(ctx context.Context, after int64) error {
	return x.db.RevisedRadiographs(ctx, after, func(image record.Facets, key *radiograph.Key) {
		if key == nil {
			x.keys.Remove(image.Instance)
		} else {
			x.keys.Put(image, key)
		}
	})
}

// Load asks the database only once. From then on the mirror follows every commit, so no search waits for a change.
func (x *memoryIndex) Load(ctx context.Context) error {
	if x.mirror.Loaded() {
		return nil
	}
	if err := x.mirror.Sync(ctx); err != nil {
		return err
	}
	x.catalogue.ListWith(x.keys)
	return nil
}

func (x *memoryIndex) Nearest(ctx context.Context, key *radiograph.Key, filter record.Filter, n int) ([]int64, error) {
	if err := x.Load(ctx); err != nil {
		return nil, err
	}
	filter, err := x.db.Resolve(ctx, filter)
	if err != nil {
		return nil, err
	}
	return x.keys.Nearest(key, filter, n), nil
}

// CountByArchive asks the index where it can, and the database only for the radiographs that the index lacks.
func (x *memoryIndex) CountByArchive(ctx context.Context, filter record.Filter) (map[string]int, error) {
	if !x.mirror.Loaded() || !filter.OnlyTestsClass() {
		return x.db.CountByArchive(ctx, filter)
	}
	counts, err := x.db.CountUnindexedByArchive(ctx, filter)
	if err != nil {
		return nil, err
	}
	for archive, n := range x.keys.CountByArchive(filter) {
		counts[archive] += n
	}
	return counts, nil
}
