// Package ingest brings objects into the catalogue, and keeps it in line with what the archives hold.
//
// There is one way in. An archive's event, an entry of its listing and a pushed object each become a [record.Task],
// for which the indexer fetches the object. That object, or an imported file, is read into a [Content], and
// [Ingest.admit] hands it to the catalogue.
//
// Each archive has a [Lane] with its own goroutines and its own back-off, so one that is down holds up no other.
// Below this package, intake decodes files, and spool keeps the pushed objects.
//
// A backfill indexes the images that an archive already holds. A reconciliation compares the catalogue with the
// archive, and mends what events have missed. A tombstone notes that the archive has deleted an instance which Akin did
// not have, for a fetch that may still be under way. In storage commitment, Akin asks its archive for a promise to keep
// an object, and owes a modality the result of such a promise.
package ingest

import (
	"context"
	"log/slog"

	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/bus"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/ingest/spool"
	"example.com/akin/sidecar/internal/background"
	"example.com/akin/sidecar/outbox"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// Parts is what ingest works with.
type Parts struct {
	Config    *config.Config
	Catalogue *catalogue.Catalogue
	Drawings  Drawings
	Store     *store.Store
	Spool     *spool.Spool
	Outbox    *outbox.Outbox
	Priority  *background.Priority
	Signals   background.Signals
	Log       *slog.Logger
}

// Drawings keeps what an archive's reports, presentation states and segmentations draw on images.
// Package cervigrams implements it, and ingest knows no more of that kind than this.
type Drawings interface {
	// WantsDrawingsOn tells whether drawings on an image are of use.
	WantsDrawingsOn(ctx context.Context, archive, imageUID string) bool
	// SetDrawings replaces all the drawings of one object, and so with none removes them.
	SetDrawings(ctx context.Context, origin catalogue.Origin, objectUID string, drawings []*record.Drawing) error
	// Drawings returns the selected drawings.
	Drawings(ctx context.Context, selection record.DrawingSelection) ([]*record.Drawing, error)
}

// Ingest serves all the configured archives. It is safe for concurrent use.
type Ingest struct {
	parts Parts
	lanes map[string]*Lane
	// decoders has a slot for each object of an archive that may be decoded at once.
	decoders chan struct{}
	// arrivals has the objects of the newest images, for the routes.
	arrivals originalCache
	// bus is nil in a command that only opens the data folder.
	bus *bus.Bus
}

// New returns the ingest from some archives. It does nothing by itself until its lanes are run.
func New(parts Parts, links []*archive.Link) *Ingest {
	in := &Ingest{parts: parts, lanes: map[string]*Lane{}, decoders: make(chan struct{}, config.Cores)}
	for _, link := range links {
		in.lanes[link.Config.Name] = newLane(in, link)
	}
	return in
}

// Connect gives ingest the queue of storage events. Call it before any lane is run, and before any request.
func (in *Ingest) Connect(b *bus.Bus) { in.bus = b }

// Connected tells whether there is a queue of events, and so a server that handles them.
func (in *Ingest) Connected() bool { return in.bus != nil }

// Lane returns the lane of a configured archive, or nil.
func (in *Ingest) Lane(archive string) *Lane { return in.lanes[archive] }

// Push takes an object that is sent to Akin. It returns once the object can no longer be lost.
func (in *Ingest) Push(ctx context.Context, push spool.Push) (*record.Original, error) {
	return in.parts.Spool.Take(ctx, push)
}
