// Package orthanc turns Orthanc's change log into storage events.
//
// Orthanc's change callback loses events when the server stops, but its
// /changes log is stored with the images. So a [Feed] tails the log, and its
// caller moves the cursor only once the events are safe.
package orthanc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"example.com/akin/plugin/event"
)

// ErrNotFound is what a [REST] function returns for Orthanc's 404.
var ErrNotFound = errors.New("unknown to Orthanc")

// REST answers a GET of Orthanc's REST API, over HTTP or from inside a plugin.
type REST func(ctx context.Context, path string) ([]byte, error)

// decode GETs a path, and decodes the JSON of the answer.
func (get REST) decode(ctx context.Context, path string, into any) error {
	body, err := get(ctx, path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(body, into); err != nil {
		return fmt.Errorf("the answer to %s is not Orthanc's: %w", path, err)
	}
	return nil
}

// resource is the part of a study, series or instance that Orthanc keeps in its
// index, and so can tell without opening a file.
type resource struct {
	ID            string
	ParentSeries  string
	ParentStudy   string
	MainDicomTags map[string]string
}

// Feed reads the change log of one Orthanc server.
type Feed struct{ Get REST }

// Page is a stretch of the change log.
type Page struct {
	// Stored has the instances that were stored, in the order in which the log has shown them.
	Stored []event.Instance
	// Cursor is where the next page starts. It is below the cursor that was
	// asked for if Orthanc's database has been replaced by an older or new one.
	Cursor int64
	// Gaps are the numbers before Cursor that may yet appear. Keep them with it, and pass them to [Feed.Next].
	Gaps []Gap
	// Done tells that the log had nothing more.
	Done bool
}

// Change is one entry of the change log.
type Change struct {
	Seq        int64
	ChangeType string
	// ID is Orthanc's ID for the resource that changed.
	ID string
	// Date is by Orthanc's clock, in the form 20240131T235959, and so sorts as text.
	Date string
}

// instanceArrived is the type of the change that tells of a stored instance.
const instanceArrived = "NewInstance"

// changes is the answer to GET /changes.
type changes struct {
	Changes []Change
	Done    bool
	Last    int64
}

// pageSize is how many changes or series one request asks for.
const pageSize = 200

// End returns the cursor after everything that the log holds now.
func (f Feed) End(ctx context.Context) (int64, error) {
	var log changes
	err := f.Get.decode(ctx, "/changes?last", &log)
	return log.Last, err
}

// Next returns the instances stored after cursor or in the gaps before it, except those that have been deleted since.
// It is for a cursor that is kept in Orthanc's own database, and so is restored with it. See also [Feed.Follow].
func (f Feed) Next(ctx context.Context, cursor int64, gaps ...Gap) (Page, error) {
	log, err := f.changesAfter(ctx, cursor, pageSize)
	if err != nil {
		return Page{}, err
	}
	if log.Last < cursor {
		// On PostgreSQL the Last of an empty page may be that of the last commit, which need not be the highest.
		end, err := f.End(ctx)
		if err != nil {
			return Page{}, err
		}
		log.Last = min(max(log.Last, end), cursor)
	}
	if log.Last < cursor {
		// The numbers after Last will be given out again, and read in their turn.
		gaps = slices.DeleteFunc(slices.Clone(gaps), func(gap Gap) bool { return gap.Last > log.Last })
	}

	late, gaps, err := f.revisit(ctx, gaps)
	if err != nil {
		return Page{}, err
	}
	stored, err := f.storedIn(ctx, append(late, log.Changes...))
	if err != nil {
		return Page{}, err
	}
	gaps = append(gaps, gapsIn(log.Changes, cursor+1, log.Last)...)
	return Page{Stored: stored, Cursor: log.Last, Gaps: gaps, Done: log.Done}, nil
}

func (f Feed) changesAfter(ctx context.Context, cursor int64, limit int) (changes, error) {
	var log changes
	err := f.Get.decode(ctx, fmt.Sprintf("/changes?since=%d&limit=%d", cursor, limit), &log)
	return log, err
}

// storedIn returns the new instances in a stretch of the log, except those that have been deleted since.
func (f Feed) storedIn(ctx context.Context, stretch []Change) ([]event.Instance, error) {
	var stored []event.Instance
	parents := map[string]resource{}
	for _, change := range stretch {
		if change.ChangeType != instanceArrived {
			continue
		}
		instance, err := f.describe(ctx, change.ID, parents)
		if errors.Is(err, ErrNotFound) {
			continue
		}
		if err != nil {
			return nil, err
		}
		stored = append(stored, instance)
	}
	return stored, nil
}

// describe finds the UIDs behind an Orthanc ID. parents caches series and studies by path.
func (f Feed) describe(ctx context.Context, id string, parents map[string]resource) (event.Instance, error) {
	var instance resource
	if err := f.Get.decode(ctx, "/instances/"+id, &instance); err != nil {
		return event.Instance{}, err
	}
	series, err := f.getCached(ctx, "/series/"+instance.ParentSeries, parents)
	if err != nil {
		return event.Instance{}, err
	}
	study, err := f.getCached(ctx, "/studies/"+series.ParentStudy, parents)
	if err != nil {
		return event.Instance{}, err
	}
	// The SOP class is optional in an event, and Orthanc may not have recorded it.
	class, err := f.Get(ctx, "/instances/"+id+"/metadata/SopClassUid")
	if err != nil && !errors.Is(err, ErrNotFound) {
		return event.Instance{}, err
	}
	return newInstance(study, series, instance, string(class)), nil
}

// getCached returns the resource at a path. It asks Orthanc only if the cache lacks it.
func (f Feed) getCached(ctx context.Context, path string, cache map[string]resource) (resource, error) {
	if cached, ok := cache[path]; ok {
		return cached, nil
	}
	var fetched resource
	if err := f.Get.decode(ctx, path, &fetched); err != nil {
		return resource{}, err
	}
	cache[path] = fetched
	return fetched, nil
}

func newInstance(study, series, instance resource, sopClassUID string) event.Instance {
	return event.Instance{
		StudyInstanceUID:  study.MainDicomTags["StudyInstanceUID"],
		SeriesInstanceUID: series.MainDicomTags["SeriesInstanceUID"],
		SOPInstanceUID:    instance.MainDicomTags["SOPInstanceUID"],
		SOPClassUID:       sopClassUID,
		ArchiveID:         instance.ID,
	}
}
