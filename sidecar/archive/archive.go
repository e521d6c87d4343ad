// Package archive reaches the image archives that Akin works beside. Akin
// reads from them and adds reports; it never changes or deletes anything.
package archive

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/store"
)

// ErrAbsent means that the archive has no such instance.
var ErrAbsent = errors.New("the archive does not hold the instance")

// reportModality is the modality of every structured report (PS3.3 C.17.1).
const reportModality = "SR"

// errMalformedStudyUID refuses a study UID that would be a wildcard in a query, or would change a path.
var errMalformedStudyUID = errors.New("the Study Instance UID is malformed")

// Archive is one PACS. Its methods are safe for concurrent use.
type Archive interface {
	// Ping returns nil if the archive answers and accepts Akin's credentials.
	Ping(ctx context.Context) error
	// Holds reports whether the archive has the instance at present. It returns false with a nil error
	// only if the archive itself says so, never because of a fault.
	Holds(ctx context.Context, instance event.Instance) (bool, error)
	// Fetch returns an object as a DICOM file, or [ErrAbsent].
	Fetch(ctx context.Context, instance event.Instance) ([]byte, error)
	// Store adds an object. It returns nil only if the archive says that it has stored this instance.
	// Storing it again is harmless.
	Store(ctx context.Context, object []byte) error
	// ReportsIn returns the instances of modality SR in a study, whoever wrote them. Their SOP class may be empty.
	// A study that the archive does not know has none. A fault is an error, and never an empty list.
	ReportsIn(ctx context.Context, studyUID string) ([]event.Instance, error)
	// List returns a page of instances and the cursor of the next. The cursor
	// is "" for the first page and after the last, and stays valid across restarts.
	List(ctx context.Context, scope Scope, cursor string) (page Changes, next string, err error)
}

// Changes is one batch of results from a poll or a listing.
type Changes struct {
	Stored, Deleted []event.Instance
	// Unreadable maps the path of each file that is not a readable DICOM instance to the
	// cause. A nil cause means that the file has been repaired or removed.
	Unreadable map[string]error
	// Unseen means that the archive holds instances that its feed will never report,
	// as at first contact. Only a listing finds them.
	Unseen bool
	// Incomplete describes where a listing may lack instances, because the archive caps
	// its answers and no narrower query helps. It names no patient.
	Incomplete []string
	// FailedStudies counts those entries of Incomplete that are about a study whose query has failed.
	FailedStudies int
	// LeftOut maps each study, series or instance that the archive listed, and that is not in Stored, to the cause.
	LeftOut map[string]error
}

func (c *Changes) leaveOut(subject string, cause error) {
	if c.LeftOut == nil {
		c.LeftOut = map[string]error{}
	}
	c.LeftOut[subject] = cause
}

// admitSeries reports whether the instances of a series are to be asked for. If not, it notes why.
func (c *Changes) admitSeries(scope Scope, uid, modality string) bool {
	if scope.isWorthQuery(modality) {
		return true
	}
	c.leaveOut("series "+uid, intake.SkipModality(modality))
	return false
}

// leaveOutUnsafe notes a match of a query that cannot be asked for by its UID.
func (c *Changes) leaveOutUnsafe(uid string) {
	cause := errors.New("its UID is missing, or has characters that are not safe in a query or a URL")
	c.leaveOut(fmt.Sprintf("listed %.64q", uid), cause)
}

// addGap adds a description to Incomplete, unless it is there already.
func (c *Changes) addGap(gap string) {
	if !slices.Contains(c.Incomplete, gap) {
		c.Incomplete = append(c.Incomplete, gap)
	}
}

// Feed is an archive that can be polled for what has changed.
type Feed interface {
	// Poll calls deliver with the changes since the last poll whose deliver
	// returned nil, even across restarts. It returns how long to pause, which is
	// above 0 only if it has delivered all that it could find.
	Poll(ctx context.Context, deliver func(Changes) error) (time.Duration, error)
}

// Sized is an archive that knows how much it holds. Neither QIDO-RS nor C-FIND tells that.
type Sized interface {
	// ShareBefore returns the share of the archive, from 0 to 1, that a listing has passed when it reaches a cursor.
	ShareBefore(ctx context.Context, cursor string) (float64, error)
}

// Scope narrows a listing. An archive may list more than was asked for.
type Scope struct {
	// From and To are inclusive study dates, YYYYMMDD, or "".
	From, To   string
	Modalities []string
	// ExceptModalities are those of the series whose instances are not worth a query.
	ExceptModalities []string
}

// hasDate reports whether a study date is in the scope. A study without a date is only in a scope without dates.
func (s Scope) hasDate(date string) bool {
	if s.From == "" && s.To == "" {
		return true
	}
	if date == "" || date < s.From {
		return false
	}
	return s.To == "" || date <= s.To
}

// hasModality reports whether a modality is in the scope. An unknown modality is in every scope.
func (s Scope) hasModality(modality string) bool {
	return modality == "" || s.Modalities == nil || slices.Contains(s.Modalities, modality)
}

// isWorthQuery reports whether the instances of a series with some modality are to be asked for.
func (s Scope) isWorthQuery(modality string) bool {
	return s.hasModality(modality) && !slices.Contains(s.ExceptModalities, modality)
}

// NotesOf returns the notes in which the archive with a name keeps its state.
func NotesOf(db *store.Store, name string) store.Notes { return db.Notes("archive/" + name) }

// Open returns the configured archive, without contacting it. The archive keeps its state in notes.
// The result is also a [Feed], unless it could only be polled by queries and polling is turned off.
func Open(cfg *config.Archive, notes store.Notes) Archive {
	switch cfg.Kind {
	case config.Folder:
		return &folder{root: cfg.Path, notes: notes, builtIn: cfg.BuiltIn}
	case config.Orthanc:
		return newOrthanc(cfg, notes)
	case config.DIMSE:
		pacs := newDIMSEArchive(cfg)
		if cfg.PollEvery.Duration == 0 {
			return pacs
		}
		feed := &poller{lister: pacs.queryLister, cfg: cfg, notes: notes}
		return polledDIMSEArchive{pacs, feed}
	default:
		pacs := newDICOMwebArchive(cfg)
		if cfg.PollEvery == nil || cfg.PollEvery.Duration == 0 {
			return pacs
		}
		feed := &poller{lister: pacs.queryLister, cfg: cfg, notes: notes}
		return polledDICOMwebArchive{pacs, feed}
	}
}

// polledDIMSEArchive is a DIMSE archive that Akin polls by C-FIND.
type polledDIMSEArchive struct {
	*dimseArchive
	Feed
}

// polledDICOMwebArchive is a DICOMweb archive that Akin polls by QIDO-RS.
type polledDICOMwebArchive struct {
	dicomwebArchive
	Feed
}

// Forward gives an archive an object that was pushed to Akin.
func Forward(ctx context.Context, a Archive, object []byte) error {
	// A folder's Store writes to the subfolder for reports, which its feed ignores. A pushed image must be seen.
	if f, ok := a.(*folder); ok {
		return f.write(ctx, ".", object)
	}
	return a.Store(ctx, object)
}

// ListedFetcher is an archive that has a cheaper way than [Archive.Fetch] to give an instance which it has just listed.
type ListedFetcher interface {
	FetchListed(ctx context.Context, i event.Instance) ([]byte, error)
}
