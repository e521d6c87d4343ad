package pipeline

import (
	"context"
	"errors"
	"time"

	"example.com/akin/sidecar/metrics"
	"example.com/akin/sidecar/store"
)

// sendReports sends the reports that are due. A crash after a send repeats it
// with the same UID and bytes, which an archive takes for the same instance.
func (l *Lane) sendReports(ctx context.Context) (time.Duration, error) {
	if !l.cfg.WriteReports { // turning it off also stops what is queued
		return time.Hour, nil
	}
	due, err := l.catalogue.Store.DueReports(ctx, l.cfg.Name, time.Now())
	if len(due) == 0 {
		return time.Second, err
	}
	for _, report := range due {
		if err := l.send(ctx, report); err != nil {
			return 0, err
		}
	}
	return 0, nil
}

func (l *Lane) send(ctx context.Context, report *store.Report) error {
	err := l.ask(ctx, func() error {
		// Read at each attempt: the image may be deleted during an outage.
		object, err := l.catalogue.Store.PendingObject(ctx, report.ID)
		if err != nil {
			return ownFault{err}
		}
		defer metrics.Report.Time()()
		return l.archive.Store(ctx, object)
	})
	fault, refused := errors.AsType[archiveFault](err)
	switch {
	case err == nil:
		return l.catalogue.Store.MarkSent(ctx, report.ID)
	case errors.Is(err, store.ErrNotFound):
		return nil
	case !refused:
		return err
	}
	attempts, state := report.Attempts+1, store.Pending
	if fault.exhausted(attempts) {
		state = store.Failed
	}
	l.log.Warn("the archive did not take a report", "report", report.SOPInstanceUID, "attempt", attempts, "state", state, "error", err)
	return l.catalogue.Store.MarkRefused(ctx, report.ID, state, err.Error(), time.Now().Add(backoff(attempts, longestRetry)))
}
