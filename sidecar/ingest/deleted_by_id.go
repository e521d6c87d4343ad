package ingest

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"time"

	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// A deletion that has only the archive's own ID cannot take the lock of its instance, which goes by the UID. So it
// may overtake a task that has fetched the instance and has yet to commit, on this node or another.
//
// Such a deletion leaves a tombstone, and then looks for the instance. The other task commits the instance, and then
// looks for a tombstone. Whichever way they interleave, at least one of them sees the other.

// tombstoneLifetime is far longer than any task takes from its fetch to its commit.
const tombstoneLifetime = time.Hour

// tombstones has the time of each recent deletion that matched no image, under the archive's ID for the instance.
func (x *indexer) tombstones() store.Notes { return x.parts.Store.Notes("tombstones " + x.name) }

// imageOfDeletion returns the UID of the image that the archive knows by an ID of its own.
// If there is none, it returns "" and leaves a tombstone.
func (x *indexer) imageOfDeletion(ctx context.Context, archiveID string) (string, error) {
	uid, err := x.imageWithArchiveID(ctx, archiveID)
	if uid != "" || err != nil {
		return uid, err
	}
	if err := x.tombstones().Put(ctx, map[string]any{tombstoneName(archiveID): time.Now()}); err != nil {
		return "", err
	}
	return x.imageWithArchiveID(ctx, archiveID)
}

// tombstoneName makes any ID fit for a column of text.
func tombstoneName(archiveID string) string { return strconv.QuoteToASCII(archiveID) }

func (x *indexer) imageWithArchiveID(ctx context.Context, archiveID string) (string, error) {
	found, err := x.parts.Catalogue.List(ctx, record.Selection{Filter: x.ownImages(), ArchiveID: archiveID}, 1)
	if err != nil || len(found) == 0 {
		return "", err
	}
	return found[0].SOPInstanceUID, nil
}

// removeIfOvertaken asks the archive again about an instance that has just been indexed, if it has a tombstone.
func (x *indexer) removeIfOvertaken(ctx context.Context, task record.Task) error {
	archiveID := task.ArchiveID
	if archiveID == "" {
		i, err := x.parts.Catalogue.Get(ctx, x.name, task.SOPInstanceUID)
		if errors.Is(err, record.ErrNotFound) {
			return nil
		}
		if err != nil {
			return err
		}
		archiveID = i.ArchiveID
	}
	var deletedAt time.Time
	overtaken, err := x.tombstones().Get(ctx, tombstoneName(archiveID), &deletedAt)
	if !overtaken || err != nil {
		return err
	}
	return x.removeIfGone(ctx, task.SOPInstanceUID)
}

// deleteOldTombstones removes the tombstones that have outlasted every task, and returns when to do so again.
func (x *indexer) deleteOldTombstones(ctx context.Context) (time.Duration, error) {
	var expired []string
	err := x.tombstones().Each(ctx, func(name string, value []byte) error {
		var deletedAt time.Time
		if json.Unmarshal(value, &deletedAt) != nil || time.Since(deletedAt) > tombstoneLifetime {
			expired = append(expired, name)
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	// Small transactions keep no image waiting.
	const tombstonesPerTransaction = 200
	for names := range slices.Chunk(expired, tombstonesPerTransaction) {
		removals := map[string]any{}
		for _, name := range names {
			removals[name] = nil
		}
		if err := x.tombstones().Put(ctx, removals); err != nil {
			return 0, err
		}
	}
	return tombstoneLifetime, nil
}
