package ingest

import (
	"context"

	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/record"
)

// CompleteOnAnotherNode does a task in a lane that shares only the database and the archive with this one.
func (l *Lane) CompleteOnAnotherNode(ctx context.Context, task record.Task) error {
	return newLane(l.indexer.Ingest, l.Link).indexer.complete(ctx, task)
}

// DeletionRounds returns a function that does one round of the watch for deletions at each call.
func (l *Lane) DeletionRounds(finder archive.DeletionFinder) func(context.Context) error {
	watch := &deletionWatch{indexer: l.indexer, finder: finder}
	return watch.round
}
