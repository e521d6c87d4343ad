package catalogue

import (
	"context"
	"errors"
	"fmt"
	"time"

	"example.com/akin/sidecar/record"
)

// These are the two places in the list of changes that need no earlier answer.
const (
	// FromStart is before every image.
	FromStart = ""
	// FromNow is after every change so far.
	FromNow = "now"
)

var (
	// ErrBadCursor tells that a text is no cursor.
	ErrBadCursor = errors.New("it must be the cursor of an earlier answer, or now")
	// ErrCursorExpired tells that the changes since a cursor can no longer all be told.
	ErrCursorExpired = errors.New("the cursor is too old, or from before a restore; start again without one")
)

// cursor is a reader's place in the list of changes.
type cursor struct {
	epoch uint32
	// after is the last revision that the reader has been told of.
	after int64
	// began is the last revision at the time of the reader's first request. It needs no earlier removal.
	began int64
}

const cursorFormat = "%d-%d-%d"

func (c cursor) String() string { return fmt.Sprintf(cursorFormat, c.epoch, c.after, c.began) }

// resolveCursor returns the place that a text stands for, in a log whose latest revision is last.
func resolveCursor(text string, log *record.RevisionLog, last int64) (cursor, error) {
	switch text {
	case FromStart:
		return cursor{epoch: log.Epoch, began: last}, nil
	case FromNow:
		return cursor{epoch: log.Epoch, after: last, began: last}, nil
	}
	var c cursor
	_, err := fmt.Sscanf(text, cursorFormat, &c.epoch, &c.after, &c.began)
	if err != nil || c.String() != text {
		return c, ErrBadCursor
	}
	knownUpTo := max(c.after, c.began)
	if c.epoch != log.Epoch || knownUpTo > last || knownUpTo < log.PrunedUpTo {
		return c, ErrCursorExpired
	}
	return c, nil
}

// Revised is an image that has changed.
type Revised struct {
	*record.Revision
	// Record is nil if the image was removed.
	Record *record.Instance
}

// Changes is a page of the list of changes.
type Changes struct {
	Images []Revised
	// Cursor leads to the changes after these.
	Cursor string
	// More tells that there are some already.
	More bool
}

// Changes returns up to limit of the images that were added, changed or removed after a cursor. Each is listed once,
// as it is now, at the place of its latest change. Of the filter, only the archives and the kinds count.
func (c *Catalogue) Changes(ctx context.Context, filter record.Filter, after string, limit int) (*Changes, error) {
	log, err := c.db.RevisionLog(ctx)
	if err != nil {
		return nil, err
	}
	last, err := c.db.LastRevision(ctx)
	if err != nil {
		return nil, err
	}
	place, err := resolveCursor(after, log, last)
	if err != nil {
		return nil, err
	}
	// One revision beyond the limit shows that there are more.
	revisions, err := c.db.Revisions(ctx, filter, place.after, last, limit+1)
	if err != nil {
		return nil, err
	}

	page := &Changes{More: len(revisions) > limit}
	place.after = last
	if page.More {
		revisions = revisions[:limit]
		place.after = revisions[limit-1].Number
	}
	page.Cursor = place.String()
	page.Images, err = c.withRecords(ctx, revisions)
	return page, err
}

// withRecords leaves out an image that has been removed since it was listed. Its removal is on a later page.
func (c *Catalogue) withRecords(ctx context.Context, revisions []*record.Revision) ([]Revised, error) {
	var ids []int64
	for _, r := range revisions {
		ids = append(ids, r.Instance)
	}
	records, err := c.db.InstancesByID(ctx, ids)
	if err != nil {
		return nil, err
	}
	var images []Revised
	for _, r := range revisions {
		if r.Removed || records[r.Instance] != nil {
			images = append(images, Revised{Revision: r, Record: records[r.Instance]})
		}
	}
	return images, nil
}

// PruneRemovals forgets the removals that have been listed for as long as a delivery may wait.
func (c *Catalogue) PruneRemovals(ctx context.Context, now time.Time) error {
	return c.db.PruneRemovals(ctx, now.AddDate(0, 0, -c.cfg.UndeliveredDays))
}
