package orthanc

import (
	"context"
	"slices"
	"time"
)

// Gap is a run of numbers that the change log lacked when a reader went past them. It is stored as JSON.
//
// On PostgreSQL a change gets its number before its transaction commits, so it can appear after changes with higher
// numbers. But most gaps never fill: their changes were rolled back, or deleted with their resource. So a reader does
// not wait at a gap. It goes on, and looks at the gap again at growing intervals.
type Gap struct {
	First, Last int64
	// Looks counts how often the gap has been looked at again.
	Looks int `json:",omitempty"`
	// Due is the time of the next look, in milliseconds since 1970.
	Due int64 `json:",omitempty"`
}

const (
	// firstGapPause follows the first look at a gap, and doubles after each further one.
	firstGapPause = 250 * time.Millisecond
	// maxGapLooks puts the last look about 8 minutes after the first. It is a count and not an age,
	// so that a reader which was stopped for longer still looks.
	maxGapLooks = 12
	// maxGaps bounds what a reader stores. Beyond it, the oldest gaps get their last look at once.
	maxGaps = 500
)

// gapsIn returns the runs of the numbers from first to last that a stretch of the log lacks.
func gapsIn(stretch []Change, first, last int64) []Gap {
	var gaps []Gap
	for _, change := range between(stretch, first, last) {
		if change.Seq > first {
			gaps = append(gaps, Gap{First: first, Last: change.Seq - 1})
		}
		first = change.Seq + 1
	}
	if first <= last {
		gaps = append(gaps, Gap{First: first, Last: last})
	}
	return gaps
}

// between returns the changes of a stretch that have the numbers from first to last.
func between(stretch []Change, first, last int64) []Change {
	return slices.DeleteFunc(slices.Clone(stretch), func(c Change) bool { return c.Seq < first || c.Seq > last })
}

// revisit looks at the gaps that are due, which must be in order.
// It returns the changes that have appeared in them, and the gaps that are left.
func (f Feed) revisit(ctx context.Context, gaps []Gap) (late []Change, left []Gap, err error) {
	now := time.Now()
	reader := gapReader{feed: f}
	for i, gap := range gaps {
		isSurplus := i < len(gaps)-maxGaps
		if gap.Due > now.UnixMilli() && !isSurplus {
			left = append(left, gap)
			continue
		}
		appeared, err := reader.read(ctx, gap)
		if err != nil {
			return nil, nil, err
		}
		late = append(late, appeared...)
		if isSurplus || gap.Looks+1 >= maxGapLooks {
			continue
		}
		for _, rest := range gapsIn(appeared, gap.First, gap.Last) {
			rest.Looks = gap.Looks + 1
			rest.Due = now.Add(firstGapPause << gap.Looks).UnixMilli()
			left = append(left, rest)
		}
	}
	return late, left, nil
}

// gapReader reads the log at gaps, in their order. One page often covers several of them.
type gapReader struct {
	feed Feed
	page []Change
	// covered is the highest number of which the page can tell.
	covered int64
}

// read returns the changes that the log now has in a gap.
func (r *gapReader) read(ctx context.Context, gap Gap) ([]Change, error) {
	appeared := between(r.page, gap.First, gap.Last)
	for r.covered < gap.Last {
		log, err := r.feed.changesAfter(ctx, max(r.covered, gap.First-1), pageSize)
		if err != nil {
			return nil, err
		}
		r.page = log.Changes
		r.covered = gap.Last
		if len(r.page) > 0 {
			r.covered = r.page[len(r.page)-1].Seq
		}
		appeared = append(appeared, between(r.page, gap.First, gap.Last)...)
	}
	return appeared, nil
}
