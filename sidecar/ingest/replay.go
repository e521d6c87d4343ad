package ingest

import (
	"context"
	"time"

	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// After a restore, an archive's feed tells again of all that was stored since the backup. That is the replay.
// Its images are indexed and reported as usual, but they are no arrivals: routes have sent them before.

// restoredNote is the name of the note that has the time of the last restore. No archive can have this name.
const restoredNote = "."

// replayNotes has the restoredNote, and under each archive's name the time at which its last replay ended.
func replayNotes(db *store.Store) store.Notes { return db.Notes("replay") }

// ExpectReplay notes that a database has been restored from a backup.
func ExpectReplay(ctx context.Context, db *store.Store) error {
	return replayNotes(db).Put(ctx, map[string]any{restoredNote: time.Now()})
}

// replayState tells whether the archive's feed is replaying, and otherwise when it last ceased to, if it ever did.
func (x *indexer) replayState(ctx context.Context) (replaying bool, ended time.Time, err error) {
	if _, hasFeed := x.link.Archive.(archive.Feed); !hasFeed {
		return false, ended, nil
	}
	notes := replayNotes(x.parts.Store)
	var restored time.Time
	wasRestored, err := notes.Get(ctx, restoredNote, &restored)
	if !wasRestored || err != nil {
		return false, ended, err
	}
	_, err = notes.Get(ctx, x.name, &ended)
	return ended.Before(restored), ended, err
}

// isReplayed tells whether a task comes from an event that was published before the end of a replay.
func (x *indexer) isReplayed(ctx context.Context, task record.Task) (bool, error) {
	// Only routes ask, so an installation without any is spared the query.
	if task.Heard.IsZero() || len(x.parts.Config.Routes) == 0 {
		return false, nil
	}
	replaying, ended, err := x.replayState(ctx)
	return replaying || task.Heard.Before(ended), err
}

// followReplay is told of each poll, and whether it has delivered all that it found.
// It returns whether a replay still goes on.
func (f *feed) followReplay(ctx context.Context, complete bool) (replaying bool, err error) {
	x := f.indexer
	replaying, _, err = x.replayState(ctx)
	if !replaying || !complete || err != nil {
		return replaying, err
	}
	f.completePolls++
	// A folder tells of a file only at the second poll that sees it.
	if x.link.Config.Kind == config.Folder && f.completePolls < 2 {
		return true, nil
	}
	if err := replayNotes(x.parts.Store).Put(ctx, map[string]any{x.name: time.Now()}); err != nil {
		return true, err
	}
	x.link.Log.Info("the change feed has caught up after the restore; images that arrive from now on are new")
	return false, nil
}
