package outbox

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// QueueStatus is the state of the deliveries for one destination.
type QueueStatus struct {
	Destination string
	// Registered is false for a destination that has left the configuration, and still has unsent deliveries.
	Registered bool
	Counts
	// Expired counts the deliveries that were dropped because they had waited too long.
	Expired int
	// OldestPending is when the first of the pending deliveries was queued. It is zero if there is none.
	OldestPending time.Time
	// Fault is the cause of the present outage, or else why some pending deliveries have not got through, or "".
	Fault string
}

// Queues returns the state of every destination, by name. It counts only the selected deliveries.
func (o *Outbox) Queues(ctx context.Context, selection record.DeliverySelection) ([]*QueueStatus, error) {
	counts, err := o.db.DeliveryCounts(ctx, selection)
	if err != nil {
		return nil, err
	}
	byName := map[string]*QueueStatus{}
	for _, to := range o.destinations {
		byName[to.Name()] = &QueueStatus{Destination: to.Name(), Registered: true}
	}
	for _, count := range counts {
		if byName[count.Destination] == nil {
			byName[count.Destination] = &QueueStatus{Destination: count.Destination}
		}
		byName[count.Destination].add(count)
	}

	var queues []*QueueStatus
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		queue := byName[name]
		if !queue.Registered && queue.Pending+queue.Failed == 0 {
			continue
		}
		var outage string
		if _, err := o.db.Notes(faultsScope).Get(ctx, name, &outage); err != nil {
			return nil, err
		}
		queue.Fault = cmp.Or(outage, queue.Fault)
		queues = append(queues, queue)
	}
	return queues, nil
}

func (q *QueueStatus) add(count *record.DeliveryCount) {
	switch count.State {
	case record.Pending:
		q.Pending = count.Count
		q.OldestPending = count.Oldest
		if count.WithError > 0 {
			const format = "Akin keeps trying %d of %d pending deliveries: %s"
			q.Fault = fmt.Sprintf(format, count.WithError, count.Count, count.Error)
		}
	case record.Failed:
		q.Failed = count.Count
	case record.Sent:
		q.Sent = count.Count
	case record.Expired:
		q.Expired = count.Count
	}
}

// FailedDeliveries returns up to limit of the selected deliveries that were refused for good, newest first.
func (o *Outbox) FailedDeliveries(
	ctx context.Context, selection record.DeliverySelection, limit int,
) ([]*record.Delivery, error) {
	return o.db.FailedDeliveries(ctx, selection, limit)
}

// RetryDeliveries queues the selected failed deliveries again, and returns their number.
func (o *Outbox) RetryDeliveries(ctx context.Context, selection record.DeliverySelection) (int, error) {
	return o.changeQueue(ctx, func(tx *store.Tx) (int64, error) { return tx.RetryDeliveries(ctx, selection) })
}

// DiscardDeliveries gives up the selected failed deliveries, and returns their number.
// That lets the later deliveries about their images go.
func (o *Outbox) DiscardDeliveries(ctx context.Context, selection record.DeliverySelection) (int, error) {
	return o.changeQueue(ctx, func(tx *store.Tx) (int64, error) { return tx.DiscardDeliveries(ctx, selection) })
}

// ExpireDeliveries drops the unsent deliveries that were queued before a time, and returns their number.
func (o *Outbox) ExpireDeliveries(ctx context.Context, before time.Time) (int, error) {
	return o.changeQueue(ctx, func(tx *store.Tx) (int64, error) { return tx.ExpireDeliveries(ctx, before) })
}

// changeQueue commits a change that returns a number of deliveries, and wakes the senders.
func (o *Outbox) changeQueue(ctx context.Context, change func(*store.Tx) (int64, error)) (int, error) {
	var changed int64
	err := o.db.Update(ctx, func(tx *store.Tx) (err error) {
		tx.AfterCommit(o.queued.Raise)
		changed, err = change(tx)
		return err
	})
	if err != nil {
		return 0, err
	}
	return int(changed), nil
}
