package ingest

import (
	"context"
	"slices"
	"time"

	"example.com/akin/sidecar/internal/background"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// taskOriginals are the pushed objects that have the UID of a task. Once the task is done they have served their own
// event, or a later event has hinted that the archive holds one of them. Either way it is time for the handover.
type taskOriginals struct {
	all []*record.Original
	// waiting has those that are not due yet.
	waiting []*record.Original

	db     *store.Store
	signal *background.Signal
}

// originalsFor returns none for a task that asks for the archive's object.
func (x *indexer) originalsFor(ctx context.Context, task record.Task) (_ *taskOriginals, err error) {
	t := &taskOriginals{db: x.parts.Store, signal: x.originalsDue}
	if task.ReplacesPushed {
		return t, nil
	}
	t.all, err = t.db.OriginalsWithUID(ctx, x.name, task.SOPInstanceUID)
	isDue := func(o *record.Original) bool { return o.Due.Before(time.Now()) }
	t.waiting = slices.DeleteFunc(slices.Clone(t.all), isDue)
	return t, err
}

// makeDueIn makes them due in a transaction that saves something else too, which spares a wait for the disk.
func (t *taskOriginals) makeDueIn(ctx context.Context, tx *store.Tx) error {
	for _, o := range t.waiting {
		if err := tx.MakeOriginalDue(ctx, o); err != nil {
			return err
		}
	}
	tx.AfterCommit(func() { t.waiting = nil })
	return nil
}

// handOver makes due those that still wait, and wakes the handover. If that cannot be saved, it only looks later.
func (t *taskOriginals) handOver(ctx context.Context) {
	if len(t.waiting) > 0 {
		_ = t.db.Update(ctx, func(tx *store.Tx) error { return t.makeDueIn(ctx, tx) })
	}
	if len(t.all) > 0 {
		t.signal.Raise()
	}
}
