package outbox

import (
	"context"
	"time"

	"example.com/akin/sidecar/internal/background"
)

// idlePause is how often an idle loop looks for work whose time of retry has come.
const idlePause = time.Second

// ReportQueue is the reports that wait for one archive.
type ReportQueue struct {
	// Monitor is where the archive's faults show.
	Monitor *background.Monitor
	// Due returns an attempt for each of the oldest reports that may be sent now.
	Due func(ctx context.Context, now time.Time) ([]ReportAttempt, error)
}

// ReportAttempt tries once to send one report, and records how that went.
// It returns an error only for a failure of Akin's own, which pauses the whole queue.
type ReportAttempt func(context.Context) error

// DeliverReports sends the reports that are due, in order, until ctx ends. Run it on one node at a time.
func (o *Outbox) DeliverReports(ctx context.Context, queue ReportQueue) {
	queue.Monitor.Repeat(ctx, "outbox", o.due, func(ctx context.Context) (time.Duration, error) {
		attempts, err := queue.Due(ctx, time.Now())
		if err != nil || len(attempts) == 0 {
			return idlePause, err
		}
		for _, attempt := range attempts {
			if err := attempt(ctx); err != nil {
				return 0, err
			}
		}
		return 0, nil
	})
}
