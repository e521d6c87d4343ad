package pipeline

import (
	"context"
	"errors"
	"fmt"
	"time"

	"example.com/akin/dimse"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/store"
)

const (
	// A sender that is in full flow gets the processors to itself, for a while.
	lull        = 250 * time.Millisecond
	longestFlow = 5 * time.Second
	// unrungPause is how long an arrival waits if its bell was lost between two nodes.
	unrungPause = 10 * time.Second
	// overdue is the age at which an original that its archive lacks is worth an operator's notice.
	overdue = 24 * time.Hour
)

// holds tells whether the archive or the spool has an instance. It looks in the spool first,
// since an original moves from there to the archive and never back.
func (l *Lane) holds(ctx context.Context, i event.Instance) (bool, error) {
	if _, err := l.catalogue.Store.Original(ctx, l.cfg.Name, i.SOPInstanceUID); err == nil {
		return true, nil
	} else if !errors.Is(err, store.ErrNotFound) {
		return false, ownFault{err}
	}
	return l.archive.Holds(ctx, i)
}

// fetch takes an instance from the spool, or else from the archive. It makes an original due:
// either it has now served its own event, or a later event hints that the archive has it.
func (l *Lane) fetch(ctx context.Context, i event.Instance) ([]byte, error) {
	data, err := l.Spool.Fetch(ctx, l.cfg.Name, i.SOPInstanceUID)
	if errors.Is(err, store.ErrNotFound) {
		return l.archive.Fetch(ctx, i)
	}
	if err != nil {
		return nil, ownFault{err}
	}
	if l.catalogue.Store.HastenOriginal(ctx, l.cfg.Name, i.SOPInstanceUID) == nil { // or else it is due later
		l.originalsDue.Ring()
	}
	return data, nil
}

// Moved takes an object that has come to the DICOM port if it answers a C-MOVE of Akin's, and so is no push.
func (l *Lane) Moved(object *dimse.Object) (bool, error) {
	if mover, ok := l.archive.(archive.Mover); ok {
		return mover.Moved(object)
	}
	return false, nil
}

// announce publishes the events of the originals that have none yet.
func (l *Lane) announce(ctx context.Context) (time.Duration, error) {
	for start := time.Now(); time.Since(start) < longestFlow; {
		arrival := l.Spool.Arrived.Next()
		if !sleep(ctx, lull, nil) || !rung(arrival) {
			break
		}
	}
	for {
		if err := l.Spool.Record(ctx); err != nil {
			return 0, err
		}
		originals, err := l.catalogue.Store.UnannouncedOriginals(ctx, l.cfg.Name)
		if len(originals) == 0 {
			return unrungPause, err
		}
		var changes archive.Changes
		for _, o := range originals {
			changes.Stored = append(changes.Stored, o.Instance)
		}
		if err := l.publish(ctx, changes); err != nil {
			return 0, err
		}
		if err := l.catalogue.Store.MarkAnnounced(ctx, originals); err != nil {
			return 0, err
		}
		l.originalsDue.Ring()
	}
}

func rung(bell <-chan struct{}) bool {
	select {
	case <-bell:
		return true
	default:
		return false
	}
}

// handOver asks the archive about the originals that are due, and releases those that it holds.
func (l *Lane) handOver(ctx context.Context) (time.Duration, error) {
	db := l.catalogue.Store
	due, err := db.DueOriginals(ctx, l.cfg.Name, time.Now())
	if len(due) == 0 {
		return time.Second, err
	}
	for _, o := range due {
		var held bool
		err := l.ask(ctx, func() (err error) {
			if err = l.forward(ctx, o); err == nil {
				held, err = l.archive.Holds(ctx, o.Instance)
			}
			return err
		})
		if _, refused := errors.AsType[archiveFault](err); refused {
			l.log.Warn("a pushed object stays in the spool", "instance", o.SOPInstanceUID, "error", err)
		} else if err != nil {
			return 0, err
		}
		if held && err == nil {
			err = l.Spool.Release(ctx, o)
			l.catalogue.ReportsDue.Ring()
		} else {
			o.Checks++
			o.Due = time.Now().Add(max(backoff(o.Checks, longestRetry), min(time.Since(o.Received)/10, overdue)))
			err = db.PostponeOriginal(ctx, o)
		}
		if err != nil {
			return 0, err
		}
	}
	return 0, nil
}

func (l *Lane) forward(ctx context.Context, o *store.Original) error {
	if !l.cfg.Forward || o.Forwarded {
		return nil
	}
	data, err := l.Spool.Fetch(ctx, l.cfg.Name, o.SOPInstanceUID)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	if err != nil {
		return ownFault{err}
	}
	err = archive.Forward(ctx, l.archive, data)
	o.Forwarded = err == nil
	return err
}

// watchSpool shows originals that are overdue as a fault.
func (l *Lane) watchSpool(ctx context.Context) (time.Duration, error) {
	n, err := l.catalogue.Store.CountOriginals(ctx, l.cfg.Name, time.Now().Add(-overdue))
	if n > 0 {
		err = fmt.Errorf("%d pushed objects have waited over a day for the archive to hold them; send them there too, or set forward = true", n)
	}
	l.note("handing over", err)
	return time.Minute, nil
}
