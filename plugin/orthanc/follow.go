package orthanc

import (
	"context"
	"slices"

	"example.com/akin/plugin/event"
)

// Bookmark is a place in the change log, for a reader that keeps it outside Orthanc's database. It is stored as JSON.
//
// A number alone is not enough for such a reader. Once Orthanc is restored from a backup, it gives the numbers
// after the backup's last one to other changes.
type Bookmark struct {
	// Seq and Date are those of the last change that was read. Without a Date, only the number counts.
	Seq  int64
	Date string
	// Anchor is the last change that was read and that the log still has, or the zero value if there is none.
	// Orthanc drops the changes of a resource when that is deleted.
	Anchor Change
	// Gaps are the numbers before Seq that may yet appear.
	Gaps []Gap `json:",omitempty"`
}

// Equal tells whether two bookmarks are the same in every field.
func (b Bookmark) Equal(other Bookmark) bool {
	return b.Seq == other.Seq && b.Date == other.Date && b.Anchor == other.Anchor && slices.Equal(b.Gaps, other.Gaps)
}

func bookmarkAt(change Change) Bookmark {
	return Bookmark{Seq: change.Seq, Date: change.Date, Anchor: change}
}

// covers tells whether a change happened no later than the last one that was read.
func (b Bookmark) covers(change Change) bool {
	if b.Date == "" || change.Date == b.Date {
		return change.Seq <= b.Seq
	}
	return change.Date < b.Date
}

// unread returns the changes that follow the anchor, in a stretch of the log that should start with it.
// It returns false if the stretch is not what the reader left there.
func (b Bookmark) unread(stretch []Change) ([]Change, bool) {
	if b.Anchor != (Change{}) {
		if len(stretch) == 0 || stretch[0] != b.Anchor {
			return nil, false
		}
		stretch = stretch[1:]
	}
	return stretch, len(stretch) == 0 || stretch[0].Seq > b.Seq
}

// Progress is what [Feed.Follow] found after a bookmark.
type Progress struct {
	// Stored has the instances that were stored, except those that have been deleted since.
	Stored []event.Instance
	// Arrivals counts the changes that tell of a new instance.
	Arrivals int
	// Replaced tells that Orthanc's database is an older or another one. It may hold instances that the reader
	// has not heard of, and that are too old to be among Stored.
	Replaced bool
	// Bookmark is where to go on, once Stored is safe.
	Bookmark Bookmark
}

// BookmarkAtEnd returns the bookmark after everything that the log holds now.
func (f Feed) BookmarkAtEnd(ctx context.Context) (Bookmark, error) {
	var log changes
	if err := f.Get.decode(ctx, "/changes?last", &log); err != nil {
		return Bookmark{}, err
	}
	if len(log.Changes) == 0 {
		return Bookmark{Seq: log.Last}, nil
	}
	return bookmarkAt(log.Changes[0]), nil
}

// Follow reads the page after a bookmark. It asks for the anchor along with the page, and so sees at no extra cost
// whether the log is still the same. If it is not, Follow goes on with the first change that is dated after the
// bookmark, whatever its number. It also finds the changes that have appeared in the bookmark's gaps.
func (f Feed) Follow(ctx context.Context, from Bookmark) (Progress, error) {
	log, err := f.changesAfter(ctx, max(from.Anchor.Seq-1, 0), pageSize)
	if err != nil {
		return Progress{}, err
	}
	progress := Progress{Bookmark: from}
	unread, intact := from.unread(log.Changes)
	if !intact {
		progress, unread, err = f.resume(ctx, from)
		if err != nil {
			return Progress{}, err
		}
	}

	// A database that has been replaced gives the numbers of the gaps to other changes.
	var late []Change
	var gaps []Gap
	lastRead := progress.Bookmark.Anchor.Seq
	if !progress.Replaced {
		lastRead = from.Seq
		late, gaps, err = f.revisit(ctx, from.Gaps)
		if err != nil {
			return Progress{}, err
		}
	}
	if len(unread) > 0 {
		progress.Bookmark = bookmarkAt(unread[len(unread)-1])
		gaps = append(gaps, gapsIn(unread, lastRead+1, progress.Bookmark.Seq)...)
	}
	progress.Bookmark.Gaps = gaps

	unread = append(late, unread...)
	progress.Arrivals = countArrivals(unread)
	progress.Stored, err = f.storedIn(ctx, unread)
	return progress, err
}

// resume finds a new anchor for a bookmark, and returns the page of changes that follows it.
func (f Feed) resume(ctx context.Context, from Bookmark) (Progress, []Change, error) {
	anchor, err := f.lastCovered(ctx, from)
	if err != nil {
		return Progress{}, nil, err
	}
	log, err := f.changesAfter(ctx, anchor.Seq, pageSize)
	if err != nil {
		return Progress{}, nil, err
	}

	// If the old anchor was merely deleted, the numbers still agree with the dates.
	// For an empty page, Last is the highest number that the database has ever given out.
	wentBack := len(log.Changes) == 0 && log.Last < from.Seq
	numbersRepeat := len(log.Changes) > 0 && log.Changes[0].Seq <= from.Seq
	hasUnreadPast := anchor.Seq > from.Seq
	anchorDiffers := anchor.Seq == from.Anchor.Seq && anchor != from.Anchor
	progress := Progress{
		Replaced: wentBack || numbersRepeat || hasUnreadPast || anchorDiffers,
		Bookmark: Bookmark{Seq: max(from.Seq, anchor.Seq), Date: max(from.Date, anchor.Date), Anchor: anchor},
	}
	return progress, log.Changes, nil
}

// lastCovered returns the last change in the log that a bookmark covers, or the zero value if there is none.
// It bisects the numbers, which takes about 30 small requests in a log of a billion changes.
func (f Feed) lastCovered(ctx context.Context, bookmark Bookmark) (Change, error) {
	end, err := f.End(ctx)
	if err != nil {
		return Change{}, err
	}
	// The answer is found, or a change with a number above that of found and no higher than end.
	var found Change
	for found.Seq < end {
		middle := found.Seq + (end-found.Seq)/2
		log, err := f.changesAfter(ctx, middle, 1)
		if err != nil {
			return Change{}, err
		}
		hasNext := len(log.Changes) > 0 && log.Changes[0].Seq > middle
		if hasNext && bookmark.covers(log.Changes[0]) {
			found = log.Changes[0]
		} else {
			end = middle
		}
	}
	return found, nil
}
