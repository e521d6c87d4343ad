package pipeline

import (
	"cmp"
	"context"
	"errors"

	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/colposcopy"
	"example.com/akin/sidecar/intake"
	"example.com/akin/sidecar/search"
	"example.com/akin/sidecar/store"
)

// badObject is a failure that fetching the same bytes again cannot mend.
type badObject struct{ error }

func (b badObject) Unwrap() error { return b.error }

// attempt does a piece of work for the nth time. It returns nil once the work
// is done or its refusal is recorded, and otherwise wants to be called again.
func (l *Lane) attempt(ctx context.Context, work store.Work, n int) error {
	err := l.do(ctx, work)
	_, bad := errors.AsType[badObject](err)
	_, barred := errors.AsType[catalogue.Barred](err)
	fault, remote := errors.AsType[archiveFault](err)
	if (err == nil && work.Kind == event.Deleted) || (errors.Is(err, archive.ErrAbsent) && n == archive.Forever) {
		return l.clearFailure(ctx, cmp.Or(work.SOPInstanceUID, work.ArchiveID)) // there is nothing left to fail
	}
	if bad || barred || (remote && fault.exhausted(n)) {
		return l.refuse(ctx, cmp.Or(work.SOPInstanceUID, work.ArchiveID), &work, err)
	}
	return err
}

func (l *Lane) do(ctx context.Context, work store.Work) error {
	if work.SOPInstanceUID == "" {
		l.inFlight.Lock() // the image may be between its fetch and its commit
		known, err := l.catalogue.Store.Instances(ctx, store.Selection{Filter: l.filter(), ArchiveID: work.ArchiveID}, 1)
		l.inFlight.Unlock()
		if err != nil {
			return err
		}
		if len(known) == 0 {
			return l.eraseIfGone(ctx, store.DrawingSelection{ArchiveID: work.ArchiveID})
		}
		work.SOPInstanceUID = known[0].SOPInstanceUID
	}
	l.inFlight.RLock()
	defer l.inFlight.RUnlock()
	// From asking the archive to saving its answer, or a slow fetch could bring a deleted image back.
	ctx, unlock, err := l.lock(ctx, work.SOPInstanceUID)
	if err != nil {
		return err
	}
	defer unlock()
	if work.Kind == event.Deleted {
		return l.removeIfGone(ctx, work.SOPInstanceUID)
	}
	return l.index(ctx, work)
}

func (l *Lane) filter() search.Filter { return search.Filter{Archives: []string{l.cfg.Name}} }

func (l *Lane) routing() intake.Routing { return l.catalogue.Config.Cervigrams }

func (p *Pipeline) clinic() colposcopy.Clinic { return colposcopy.Clinic{Catalogue: p.catalogue} }
