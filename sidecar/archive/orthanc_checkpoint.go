package archive

import (
	"context"

	"example.com/akin/plugin/orthanc"
	"example.com/akin/sidecar/store"
)

// orthancCheckpointNote is the key of the note that holds a place in Orthanc's log up to which every event is handled.
const orthancCheckpointNote = "checkpoint"

// Checkpointer is a [Feed] that can tell of its changes a second time.
//
// A backup has the place that a feed has reached, but not the events that still wait in the queue. So a restore takes
// the feed back to its checkpoint, before which no event waited.
type Checkpointer interface {
	// Checkpoint moves the checkpoint up to the feed's present place, if the queue is empty.
	Checkpoint(ctx context.Context, queueIsEmpty func() (bool, error)) error
}

// Checkpoint implements [Checkpointer].
func (o orthancArchive) Checkpoint(ctx context.Context, queueIsEmpty func() (bool, error)) error {
	// The bookmark is read first. All changes before it have then been published.
	bookmark, polledBefore, err := o.loadBookmark(ctx)
	if err != nil || !polledBefore {
		return err
	}
	var checkpoint orthanc.Bookmark
	found, err := o.notes.Get(ctx, orthancCheckpointNote, &checkpoint)
	if err != nil || (found && checkpoint.Equal(bookmark)) {
		return err
	}
	empty, err := queueIsEmpty()
	if err != nil || !empty {
		return err
	}
	return o.notes.Put(ctx, map[string]any{orthancCheckpointNote: bookmark})
}

// Rewind takes the feed of an archive back to its checkpoint, if it has one.
func Rewind(ctx context.Context, notes store.Notes) error {
	var checkpoint orthanc.Bookmark
	found, err := notes.Get(ctx, orthancCheckpointNote, &checkpoint)
	if err != nil || !found {
		return err
	}
	return notes.Put(ctx, map[string]any{orthancBookmarkNote: checkpoint})
}
