// Package archive reaches the image archives that Akin works beside. Akin
// reads from them and adds reports; it never changes or deletes anything.
package archive

import (
	"context"
	"errors"
	"slices"
	"time"

	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/store"
)

// ErrAbsent tells that the archive has no such instance.
var ErrAbsent = errors.New("the archive does not hold the instance")

// Archive is one PACS. Its methods are safe for concurrent use.
type Archive interface {
	// Ping returns nil if the archive answers and accepts Akin's credentials.
	Ping(ctx context.Context) error
	// Holds asks for the present state. It says no only if the archive does, never because of a fault.
	Holds(ctx context.Context, instance event.Instance) (bool, error)
	// Fetch returns an object as a DICOM file, or [ErrAbsent].
	Fetch(ctx context.Context, instance event.Instance) ([]byte, error)
	// Store adds an object. Storing it again is harmless.
	Store(ctx context.Context, object []byte) error
	// List returns a page of instances and the cursor of the next. The cursor
	// is "" for the first page and after the last, and stays good across restarts.
	List(ctx context.Context, scope Scope, cursor string) (page Changes, next string, err error)
}

// Changes is news from an archive.
type Changes struct {
	Stored, Deleted []event.Instance
	// Unreadable names what the archive holds that is no DICOM instance, with the
	// cause. A nil cause tells that it has been mended or removed.
	Unreadable map[string]error
	// Unseen tells that the archive holds instances of which its feed will never
	// tell, as at first contact. Only a listing finds them.
	Unseen bool
	// Incomplete tells where a listing may lack instances, because the archive caps
	// its answers and no narrower query helps. It names no patient.
	Incomplete []string
}

// Feed is an archive that can tell what has changed.
type Feed interface {
	// Poll calls deliver with the changes since the last poll whose deliver
	// returned nil, even across restarts. It returns how long to pause.
	Poll(ctx context.Context, deliver func(Changes) error) (time.Duration, error)
}

// Scope narrows a listing. An archive may list more than was asked for.
type Scope struct {
	// From and To are inclusive study dates, YYYYMMDD, or "".
	From, To   string
	Modalities []string
}

func (s Scope) hasDate(date string) bool {
	return s.From+s.To == "" || (date != "" && date >= s.From && (s.To == "" || date <= s.To))
}

func (s Scope) hasModality(modality string) bool {
	return modality == "" || s.Modalities == nil || slices.Contains(s.Modalities, modality)
}

// Open returns the configured archive, without contacting it. It keeps its state in notes.
func Open(cfg *config.Archive, notes store.Notes) Archive {
	switch cfg.Kind {
	case config.Folder:
		return &folder{root: cfg.Path, notes: notes, builtIn: cfg.BuiltIn}
	case config.Orthanc:
		return newOrthanc(cfg, notes)
	case config.DIMSE:
		n := newNode(cfg)
		if cfg.PollEvery.Duration == 0 {
			return n
		}
		return struct {
			*node
			Feed
		}{n, &poller{census: n.census, cfg: cfg, notes: notes}}
	default:
		w := newWeb(cfg)
		if cfg.PollEvery == nil || cfg.PollEvery.Duration == 0 {
			return w
		}
		return struct {
			web
			Feed
		}{w, &poller{census: w.census, cfg: cfg, notes: notes}}
	}
}

// Forward gives an archive an object that was pushed to Akin.
func Forward(ctx context.Context, a Archive, object []byte) error {
	if f, ok := a.(*folder); ok { // not among the reports, where its feed does not look
		return f.write(ctx, ".", object)
	}
	return a.Store(ctx, object)
}
