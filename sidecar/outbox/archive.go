package outbox

import (
	"context"
	"errors"
	"math"
	"time"

	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/internal/background"
	"example.com/akin/sidecar/internal/metrics"
	"example.com/akin/sidecar/record"
)

// ReportsTo returns an archive as the destination of the reports about its images.
func (o *Outbox) ReportsTo(link *archive.Link) Destination {
	due := func(ctx context.Context, now time.Time) ([]Delivery, error) {
		if !link.Config.WriteReports {
			// Turning reports off also stops those that are queued.
			return nil, nil
		}
		reports, err := o.db.DueReports(ctx, link.Config.Name, now)
		var deliveries []Delivery
		for _, report := range reports {
			deliveries = append(deliveries, func(ctx context.Context) error { return o.sendReport(ctx, link, report) })
		}
		return deliveries, err
	}
	return Destination{Monitor: link.Monitor, Due: due}
}

func (o *Outbox) sendReport(ctx context.Context, link *archive.Link, report *record.Report) error {
	err := link.Request(ctx, func() error {
		// The bytes are read for each attempt, since the report may be withdrawn during an outage.
		object, err := o.db.PendingObject(ctx, report.ID)
		if err != nil {
			return archive.LocalError(err)
		}
		defer metrics.Report.Time()()
		return link.Archive.Store(ctx, object)
	})
	refusal, refused := errors.AsType[archive.ObjectError](err)
	switch {
	case err == nil:
		return o.db.MarkSent(ctx, report.ID)
	case errors.Is(err, record.ErrNotFound):
		return nil
	case !refused:
		return err
	}

	attempts := report.Attempts + 1
	state := record.Pending
	if refusal.Final(attempts) {
		state = record.Failed
	}
	link.Log.Warn("the archive did not take a report",
		"report", report.SOPInstanceUID, "attempt", attempts, "state", state, "error", err)
	retryAt := time.Now().Add(background.Backoff(attempts, background.LongestRetry))
	return o.db.MarkRefused(ctx, report.ID, state, err.Error(), retryAt)
}

// Orphans returns up to limit of Akin's reports that an archive still holds, although their images have gone.
func (o *Outbox) Orphans(ctx context.Context, link *archive.Link, limit int) ([]*record.Report, error) {
	candidates, err := o.db.OrphanedReports(ctx, link.Config.Name, math.MaxInt32)
	if err != nil {
		return nil, err
	}
	var orphans []*record.Report
	for _, report := range candidates {
		if len(orphans) == limit {
			break
		}
		held, err := link.Archive.Holds(ctx, report.Instance)
		if err != nil {
			return nil, archive.UnreachableError{Archive: link.Config.Name, Cause: err}
		}
		if held {
			orphans = append(orphans, report)
		}
	}
	return orphans, nil
}
