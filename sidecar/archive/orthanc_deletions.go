package archive

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"example.com/akin/dicomio/dicomweb"
	"example.com/akin/plugin/event"
	"example.com/akin/plugin/orthanc"
)

// DeletionFinder is an archive whose feed tells of no deletions, but in which they are cheap to find.
// Its answers are hints, which [Archive.Holds] must confirm.
type DeletionFinder interface {
	// MayHaveDeleted reports whether any instance may have been deleted since the last call that succeeded.
	// The first call returns true. The archive's [Feed] must be polled in the same process.
	MayHaveDeleted(ctx context.Context) (bool, error)
	// Missing returns those of some instances that the archive does not seem to hold.
	Missing(ctx context.Context, instances []event.Instance) ([]event.Instance, error)
}

const (
	// countAttempts is how often Orthanc's instances are counted, in the hope of a moment when none arrives.
	countAttempts = 3
	// uidsPerFind is how many instances one query asks about. SQLite may allow a statement only 999 parameters.
	uidsPerFind = 250
)

// instanceTally compares the number of Orthanc's instances with the arrivals that the feed has read.
type instanceTally struct {
	mu sync.Mutex
	// cursor is how far the feed has read, and arrivals how many new instances it has seen in this process.
	cursor   int64
	arrivals int64
	// unexplained is the number of instances less all arrivals, at the last count. Each deletion lowers it by one.
	unexplained int64
	// counted tells that unexplained is known, and is about the present database.
	counted bool
}

// add notes how far the feed has come.
func (t *instanceTally) add(progress orthanc.Progress) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.cursor = progress.Bookmark.Seq
	t.arrivals += int64(progress.Arrivals)
	if progress.Replaced {
		t.counted = false
	}
}

// position returns how far the feed has read, and the arrivals up to there.
func (t *instanceTally) position() (cursor, arrivals int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.cursor, t.arrivals
}

// update keeps the result of a count, and reports whether it is sure to be the same as the last.
func (t *instanceTally) update(unexplained int64, exact bool) (unchanged bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	unchanged = exact && t.counted && unexplained == t.unexplained
	t.unexplained = unexplained
	t.counted = exact
	return unchanged
}

// MayHaveDeleted implements [DeletionFinder]. It compares Orthanc's statistics with its log of changes.
func (o orthancArchive) MayHaveDeleted(ctx context.Context) (bool, error) {
	for attempt := 1; ; attempt++ {
		cursor, arrivals := o.tally.position()
		count, err := o.feed.Count(ctx, cursor)
		if err != nil {
			return false, err
		}
		if count.Exact || attempt == countAttempts {
			unchanged := o.tally.update(count.Instances-count.Unread-arrivals, count.Exact)
			return !unchanged, nil
		}
	}
}

// Missing implements [DeletionFinder]. It looks many UIDs up at once in Orthanc's index, so that its cost does not
// depend on what else Orthanc holds.
func (o orthancArchive) Missing(ctx context.Context, instances []event.Instance) ([]event.Instance, error) {
	var missing []event.Instance
	for batch := range slices.Chunk(instances, uidsPerFind) {
		absent, err := o.missingByFind(ctx, batch)
		if isRefused(err) {
			absent, err = o.missingOneByOne(ctx, batch)
		}
		if err != nil {
			return nil, err
		}
		missing = append(missing, absent...)
	}
	return missing, nil
}

// isRefused reports whether a request is not allowed, as a POST may be for an account that only reads.
func isRefused(err error) bool {
	return dicomweb.HasStatus(err, http.StatusUnauthorized, http.StatusForbidden, http.StatusMethodNotAllowed)
}

func (o orthancArchive) missingByFind(ctx context.Context, instances []event.Instance) ([]event.Instance, error) {
	// An answer with IDs alone is the cheapest, and is enough if nothing is missing.
	var ids []string
	if err := o.findInstances(ctx, instances, false, &ids); err != nil {
		return nil, err
	}
	lacksKnownID := slices.ContainsFunc(instances, func(i event.Instance) bool {
		return i.ArchiveID != "" && !slices.Contains(ids, i.ArchiveID)
	})
	if len(ids) == len(instances) && !lacksKnownID {
		return nil, nil
	}

	// LimitFindInstances may cap an answer, so the rest is asked for until no more are found.
	missing := slices.Clone(instances)
	for len(missing) > 0 {
		var matches []struct {
			MainDicomTags struct{ SOPInstanceUID string }
		}
		if err := o.findInstances(ctx, missing, true, &matches); err != nil {
			return nil, err
		}
		held := map[string]bool{}
		for _, match := range matches {
			held[match.MainDicomTags.SOPInstanceUID] = true
		}
		before := len(missing)
		missing = slices.DeleteFunc(missing, func(i event.Instance) bool { return held[i.SOPInstanceUID] })
		if len(missing) == before {
			break
		}
	}
	return missing, nil
}

// findInstances looks instances up by their SOP Instance UIDs. The answer has their IDs, or with expand their records.
func (o orthancArchive) findInstances(ctx context.Context, instances []event.Instance, expand bool, into any) error {
	var uids []string
	for _, instance := range instances {
		uids = append(uids, instance.SOPInstanceUID)
	}
	query, err := json.Marshal(map[string]any{
		"Level":  "Instance",
		"Expand": expand,
		"Query":  map[string]string{"SOPInstanceUID": strings.Join(uids, `\`)},
	})
	if err != nil {
		return err
	}
	answer, err := o.request(ctx, http.MethodPost, "/tools/find", query)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(answer, into); err != nil {
		return fmt.Errorf("the answer to /tools/find is not Orthanc's: %w", err)
	}
	return nil
}

func (o orthancArchive) missingOneByOne(ctx context.Context, instances []event.Instance) ([]event.Instance, error) {
	var missing []event.Instance
	for _, instance := range instances {
		held, err := o.Holds(ctx, instance)
		if err != nil {
			return nil, err
		}
		if !held {
			missing = append(missing, instance)
		}
	}
	return missing, nil
}
