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

// Checker keeps what Akin knows of an archive's reports in line with what the archive holds. Package ingest has one.
type Checker interface {
	// CheckBeforeSending asks the archive for the present state of a report's image and study. That withdraws the
	// report if it is no longer true, and marks it as sent if the archive has it.
	CheckBeforeSending(ctx context.Context, report *record.Report) error
	// ReportArrived records that the archive has taken a report.
	ReportArrived(ctx context.Context, report *record.Report) error
}

// ReportsTo returns the queue of the reports about an archive's images.
func (o *Outbox) ReportsTo(link *archive.Link, checker Checker) ReportQueue {
	due := func(ctx context.Context, now time.Time) ([]ReportAttempt, error) {
		if !link.Config.WriteReports {
			// Turning reports off also stops those that are queued.
			return nil, nil
		}
		reports, err := o.db.DueReports(ctx, link.Config.Name, now)
		var attempts []ReportAttempt
		for _, report := range reports {
			attempt := func(ctx context.Context) error { return o.sendReport(ctx, link, checker, report) }
			attempts = append(attempts, attempt)
		}
		return attempts, err
	}
	return ReportQueue{Monitor: link.Monitor, Due: due}
}

// errOutage ends an attempt whose archive was down since the check, which is then too old to rely on.
var errOutage = errors.New("the archive was down")

func (o *Outbox) sendReport(ctx context.Context, link *archive.Link, checker Checker, report *record.Report) error {
	wasDown := link.WatchForOutage()
	err := checker.CheckBeforeSending(ctx, report)
	if err == nil {
		err = o.store(ctx, link, report, wasDown)
	}
	switch {
	case err == nil:
		return checker.ReportArrived(ctx, report)
	case errors.Is(err, record.ErrNotFound) || errors.Is(err, errOutage):
		// It is no longer pending, or is still due and gets a new attempt at once.
		return nil
	case ctx.Err() != nil:
		return err
	}

	// Any other failure is held against this one report, so that it cannot hold up those behind it.
	attempts := report.Attempts + 1
	state := record.Pending
	if fault, archivesFault := errors.AsType[archive.ObjectError](err); archivesFault && fault.Final(attempts) {
		state = record.Failed
	}
	link.Log.Warn("the archive did not take a report",
		"report", report.SOPInstanceUID, "attempt", attempts, "state", state, "error", err)
	retryAt := time.Now().Add(background.Backoff(attempts, background.LongestRetry))
	return o.db.MarkRefused(ctx, report.ID, state, err.Error(), retryAt)
}

// store sends a report if it is still pending, and otherwise returns [record.ErrNotFound].
func (o *Outbox) store(ctx context.Context, link *archive.Link, report *record.Report, wasDown func() bool) error {
	return link.Request(ctx, func() error {
		if wasDown() {
			return archive.LocalError(errOutage)
		}
		object, err := o.db.PendingObject(ctx, report.ID)
		if err != nil {
			return archive.LocalError(err)
		}
		defer metrics.Report.Time()()
		return link.Archive.Store(ctx, object)
	})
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
