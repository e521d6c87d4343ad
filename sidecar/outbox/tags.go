package outbox

import (
	"context"
	"math"
	"slices"

	"example.com/akin/sidecar/record"
)

// Tags is the outbox as it looks to a caller who may not see cervigrams. It has only the reports of radiographs' tags.
type Tags struct{ outbox *Outbox }

// Tags returns the outbox without the reports about cervigrams.
func (o *Outbox) Tags() Tags { return Tags{outbox: o} }

// Count is [Outbox.Count] for tags.
func (t Tags) Count(ctx context.Context, archive string) (Counts, error) {
	byState, err := t.outbox.db.TagReportCounts(ctx, archive)
	return Counts{
		Pending: byState[string(record.Pending)],
		Sent:    byState[string(record.Sent)],
		Failed:  byState[string(record.Failed)],
	}, err
}

// Failed is [Outbox.Failed] for tags.
func (t Tags) Failed(ctx context.Context, archives []string, limit int) ([]*record.Report, error) {
	failed, err := t.outbox.Failed(ctx, archives, math.MaxInt32)
	failed = slices.DeleteFunc(failed, func(r *record.Report) bool { return r.Topic != record.TagTopic })
	return failed[:min(len(failed), limit)], err
}

// Retry is [Outbox.Retry] for tags.
func (t Tags) Retry(ctx context.Context, archive, uid string) (int, error) {
	failed, err := t.Failed(ctx, []string{archive}, math.MaxInt32)
	if err != nil {
		return 0, err
	}
	return t.outbox.resend(ctx, failed, uid)
}
