// Package outbox holds all that leaves Akin. It stores each item in the transaction that makes it due, and
// delivers it afterwards. A report goes to its image's archive. All else goes through one queue to a [Destination].
//
// Delivery is at least once. A report's UID and bytes are fixed before its first send, so an archive takes a repeated
// send for the same instance.
package outbox

import (
	"context"

	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/internal/background"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// Outbox is safe for concurrent use.
type Outbox struct {
	archives map[string]*config.Archive
	db       *store.Store
	// due is raised when there may be a new report to send.
	due *background.Signal

	destinations []Destination
	// queued is raised when there may be a new delivery for one of the destinations.
	queued *background.Signal
}

// New returns the outbox in a database. It sends nothing until [Outbox.DeliverReports] or [Outbox.Deliver] is run.
func New(archives map[string]*config.Archive, db *store.Store, signals background.Signals) *Outbox {
	return &Outbox{archives: archives, db: db, due: signals.Named("reports"), queued: signals.Named("deliveries")}
}

// Wake makes the archives' queues look for reports now.
func (o *Outbox) Wake() { o.due.Raise() }

// LatestReport returns the report on a topic that is in force for an image, or else the last that was written for it.
// It returns nil if the image has had none in its present study.
func (o *Outbox) LatestReport(ctx context.Context, i *record.Instance, topic string) (*record.Report, error) {
	reports, err := o.db.ReportsAbout(ctx, i.Archive, i.SOPInstanceUID)
	return findChain(chainsOfShownFrame(reports, i), keyFor(i, topic)).latest(), err
}

// Counts are the numbers of an archive's reports, by their state.
type Counts struct{ Pending, Sent, Failed int }

// Count counts the reports for an archive.
func (o *Outbox) Count(ctx context.Context, archive string) (Counts, error) {
	byState, err := o.db.ReportCounts(ctx, archive)
	return Counts{
		Pending: byState[string(record.Pending)],
		Sent:    byState[string(record.Sent)],
		Failed:  byState[string(record.Failed)],
	}, err
}
