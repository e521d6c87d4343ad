package outbox

import (
	"context"
	"math"
	"time"

	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// Failed returns up to limit of the reports that some archives have refused for good, newest first.
// A nil list means all archives.
func (o *Outbox) Failed(ctx context.Context, archives []string, limit int) ([]*record.Report, error) {
	return o.db.FailedReports(ctx, archives, limit)
}

// Refusal returns why an archive has refused a report that is still being tried, or "" if there is no such report.
func (o *Outbox) Refusal(ctx context.Context, archive string) (string, error) {
	// A refused report is due in the future, except during its next attempt.
	return o.db.LatestReportRefusal(ctx, archive, time.Now().Add(-time.Minute))
}

// Retry queues an archive's failed reports again, or only the one with a UID. It returns how many it queued.
func (o *Outbox) Retry(ctx context.Context, archive, uid string) (int, error) {
	failed, err := o.Failed(ctx, []string{archive}, math.MaxInt32)
	if err != nil {
		return 0, err
	}
	return o.resend(ctx, failed, uid)
}

// resend queues some failed reports again, or only the one of them with a UID.
func (o *Outbox) resend(ctx context.Context, failed []*record.Report, uid string) (int, error) {
	queued := 0
	err := o.db.Update(ctx, func(tx *store.Tx) error {
		tx.AfterCommit(o.Wake)
		for _, report := range failed {
			if uid != "" && uid != report.SOPInstanceUID {
				continue
			}
			if err := tx.SetReportState(ctx, report.ID, record.Pending, ""); err != nil {
				return err
			}
			queued++
		}
		return nil
	})
	return queued, err
}
