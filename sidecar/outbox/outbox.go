// Package outbox holds all that leaves Akin. It decides which reports are due, stores each in the transaction that
// makes it due, and delivers it to its destination afterwards.
//
// Delivery is at least once. A report's UID and bytes are fixed before its first send, so an archive takes a repeated
// send for the same instance.
package outbox

import (
	"context"
	"errors"

	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/internal/background"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// Outbox is safe for concurrent use.
type Outbox struct {
	archives map[string]*config.Archive
	db       *store.Store
	// due is raised when there may be something new to send.
	due *background.Signal
}

// New returns the outbox in a database. It sends nothing until [Outbox.Deliver] is run for a destination.
func New(archives map[string]*config.Archive, db *store.Store, signals background.Signals) *Outbox {
	return &Outbox{archives: archives, db: db, due: signals.Named("reports")}
}

// Wake makes the deliveries look for work now.
func (o *Outbox) Wake() { o.due.Raise() }

// LatestReport returns the last report on a topic about an image, or nil if there is none.
func (o *Outbox) LatestReport(ctx context.Context, i *record.Instance, topic string) (*record.Report, error) {
	return latestReport(ctx, o.db.Queries, i, topic)
}

// latestReport returns the last report on a topic, among those in the states given if any are, or nil.
func latestReport(
	ctx context.Context, q store.Queries, i *record.Instance, topic string, states ...record.DeliveryState,
) (*record.Report, error) {
	last, err := q.LatestReport(ctx, i.Archive, i.SOPInstanceUID, topic, states...)
	if errors.Is(err, record.ErrNotFound) {
		return nil, nil
	}
	return last, err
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
