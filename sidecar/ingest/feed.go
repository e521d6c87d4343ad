package ingest

import (
	"context"
	"errors"
	"time"

	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/internal/background"
)

// feed polls an archive for its changes, and turns them into events.
type feed struct {
	indexer    *indexer
	backfiller *Backfiller
	// completePolls counts the polls within a replay that have delivered all that they found.
	completePolls int
}

// run publishes the archive's changes until ctx ends. It calls polled after each poll, or once if there is no feed.
// A poll within a replay does not count.
func (f *feed) run(ctx context.Context, polled func()) {
	source, ok := f.indexer.link.Archive.(archive.Feed)
	if !ok {
		polled()
		return
	}
	f.indexer.link.Monitor.Repeat(ctx, "change feed", nil, func(ctx context.Context) (time.Duration, error) {
		pause, pollErr := source.Poll(ctx, func(changes archive.Changes) error { return f.publish(ctx, changes) })
		replaying, err := f.followReplay(ctx, pause > 0)
		if !replaying || pollErr != nil {
			polled()
		}
		return pause, errors.Join(pollErr, err)
	})
}

func (f *feed) publish(ctx context.Context, changes archive.Changes) error {
	x := f.indexer
	if changes.Unseen {
		if err := f.backfiller.startForExisting(ctx); err != nil {
			return err
		}
	}
	if err := x.recordGaps(ctx, changes); err != nil {
		return err
	}
	return x.bus.Publish(ctx, eventsOf(x.name, changes)...)
}

// checkpointEvery is how often a feed's checkpoint is moved up. A restore repeats at least the events of that time.
const checkpointEvery = 10 * time.Second

// keepCheckpoint notes how far the feed's events have all been handled, until ctx ends.
func (f *feed) keepCheckpoint(ctx context.Context) {
	x := f.indexer
	source, ok := x.link.Archive.(archive.Checkpointer)
	if !ok {
		return
	}
	queueIsEmpty := func() (bool, error) {
		waiting, err := x.bus.Waiting(ctx)
		return waiting[x.name] == 0, err
	}
	x.link.Monitor.Repeat(ctx, "the change feed's checkpoint", nil, func(ctx context.Context) (time.Duration, error) {
		return checkpointEvery, source.Checkpoint(ctx, queueIsEmpty)
	})
}

// errLeftForServer refuses a poll's changes, so that the feed tells them again.
var errLeftForServer = errors.New("the changes are left for a server to publish")

// readWithoutQueue polls where no server runs, and so there is no queue to publish to.
//
// Of a PACS it only makes first contact, which sets the feed's cursor. A folder is known only through its polls, so
// its changes are handled at once. That takes two polls, as a folder tells of a file once it has stopped changing.
func (f *feed) readWithoutQueue(ctx context.Context) {
	x := f.indexer
	source, ok := x.link.Archive.(archive.Feed)
	if !ok {
		return
	}
	isFolder := x.link.Config.Kind == config.Folder
	handleAtOnce := func(changes archive.Changes) error {
		if !changes.Unseen && !isFolder {
			return errLeftForServer
		}
		for _, e := range eventsOf(x.name, changes) {
			if err := x.complete(ctx, taskOf(e, time.Now())); err != nil {
				return err
			}
		}
		return x.recordGaps(ctx, changes)
	}

	// A failed poll loses nothing, and the listing that follows shows what is wrong with the archive.
	pause, err := source.Poll(ctx, handleAtOnce)
	if err == nil && isFolder && background.Sleep(ctx, pause, nil) {
		_, _ = source.Poll(ctx, handleAtOnce)
	}
}

func eventsOf(archiveName string, changes archive.Changes) []event.Event {
	var events []event.Event
	for _, instance := range changes.Stored {
		events = append(events, event.Event{Archive: archiveName, Kind: event.Stored, Instance: instance})
	}
	for _, instance := range changes.Deleted {
		events = append(events, event.Event{Archive: archiveName, Kind: event.Deleted, Instance: instance})
	}
	return events
}

// recordGaps tells the operator what a poll or a listing could not read.
func (x *indexer) recordGaps(ctx context.Context, changes archive.Changes) error {
	for _, gap := range changes.Incomplete {
		x.link.Log.Warn("a listing may lack instances", "cause", gap)
	}
	if err := x.recordLeftOut(ctx, changes.LeftOut); err != nil {
		return err
	}
	return x.recordUnreadable(ctx, changes.Unreadable)
}
