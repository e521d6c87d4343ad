package outbox

import (
	"context"
	"errors"
	"time"

	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/record"
)

// Wait is what keeps a pending report from being sent, other than the reports ahead of it in the queue.
type Wait struct {
	// Reason is reports_off, archive_down, image_not_in_archive or refused.
	Reason string
	// Text says in a reader's words why the report waits, and until when.
	Text string
	// Cause is the error or the setting behind that, for an operator. It may be "".
	Cause string
	// NextAttempt is zero unless Akin has set a time.
	NextAttempt time.Time
}

// WhyWaiting returns what a report waits for, or nil if it is not pending or only waits for its turn.
// The link is nil for an archive that is no longer configured.
func (o *Outbox) WhyWaiting(ctx context.Context, report *record.Report, link *archive.Link) (*Wait, error) {
	if report.State != record.Pending {
		return nil, nil
	}
	if link == nil || !link.Config.WriteReports {
		return &Wait{
			Reason: "reports_off",
			Text:   "reports are turned off for this archive, so this one waits until they are turned on again",
			Cause:  ReportsOff.Explain(),
		}, nil
	}
	outage, err := link.Outage(ctx)
	if err != nil {
		return nil, err
	}
	if outage != "" {
		return &Wait{
			Reason: "archive_down",
			Text:   "the archive does not answer, so the report waits until it does",
			Cause:  outage,
		}, nil
	}

	pushed, err := o.db.Original(ctx, report.Archive, report.ImageUID)
	if err != nil && !errors.Is(err, record.ErrNotFound) {
		return nil, err
	}
	if err == nil && !pushed.Held {
		return &Wait{
			Reason:      "image_not_in_archive",
			Text:        "the image was sent straight to Akin, so the report waits until the archive has the image too",
			Cause:       pushed.Error,
			NextAttempt: zeroIfPast(pushed.Due),
		}, nil
	}
	if report.Attempts > 0 {
		return &Wait{
			Reason:      "refused",
			Text:        "the archive did not take the report, so Akin will try again",
			Cause:       report.Error,
			NextAttempt: zeroIfPast(report.Due),
		}, nil
	}
	return nil, nil
}

func zeroIfPast(t time.Time) time.Time {
	if t.Before(time.Now()) {
		return time.Time{}
	}
	return t
}
