package store

import (
	"context"
	"testing"
	"time"

	"example.com/akin/sidecar/record"
)

// addDeliveries queues three deliveries about one image, and marks the first as sent.
func addDeliveries(t *testing.T, s *Store) {
	image := newInstance("8", record.Radiograph, "Cy")
	update(t, s, func(ctx context.Context, tx *Tx) {
		for _, onceKey := range []string{"8", "", ""} {
			d := record.NewDelivery(image, []byte{0, 255})
			d.Destination = "route/a"
			d.OnceKey = onceKey
			d.Bulk = true
			expect(t, got(tx.QueueDelivery(ctx, d)), true)
		}
		due, err := tx.DueDeliveries(ctx, "route/a", soon())
		must(t, err)
		must(t, tx.MarkDelivered(ctx, due[0]))
	})
}

// deliveryCounts returns the numbers of the deliveries about radiographs in the archive main.
func deliveryCounts(t *testing.T, q Queries) map[record.DeliveryState]int {
	selection := record.DeliverySelection{Archives: []string{"main"}, Kinds: []record.Kind{record.Radiograph}}
	counts, err := q.DeliveryCounts(t.Context(), selection)
	must(t, err)
	byState := map[record.DeliveryState]int{}
	for _, n := range counts {
		byState[n.State] = n.Count
	}
	return byState
}

// checkDeliveries takes what [addDeliveries] has written through every statement.
func checkDeliveries(t *testing.T, s *Store) {
	all := record.DeliverySelection{}
	update(t, s, func(ctx context.Context, tx *Tx) {
		due, err := tx.DueDeliveries(ctx, "route/a", soon())
		expect(t, count(due, err), 1)
		d := due[0]
		expect(t, d.Payload, []byte{0, 255})

		d.State = record.Failed
		must(t, tx.SaveAttempt(ctx, d, time.Now()))
		expect(t, count(tx.FailedDeliveries(ctx, all, 5)), 1)
		expect(t, got(tx.RetryDeliveries(ctx, all)), int64(1))
		must(t, tx.SaveAttempt(ctx, d, time.Now()))
		expect(t, got(tx.DiscardDeliveries(ctx, all)), int64(1))
		expect(t, got(tx.HasPendingDeliveries(ctx, "route/a")), true)
		expect(t, deliveryCounts(t, tx.Queries), map[record.DeliveryState]int{record.Sent: 1, record.Pending: 1})

		expect(t, got(tx.ExpireDeliveries(ctx, soon())), int64(1))
		expect(t, deliveryCounts(t, tx.Queries), map[record.DeliveryState]int{record.Sent: 1, record.Expired: 1})

		d.OnceKey = "8"
		expect(t, got(tx.QueueDelivery(ctx, d)), false)
		must(t, tx.EraseTraces(ctx, record.Patient{}, d.Patient, nil, ""))
		expect(t, got(tx.QueueDelivery(ctx, d)), true)
	})
}

// checkRevisionLog reads the changes of [fill], whose last is a removal.
func checkRevisionLog(t *testing.T, s *Store) {
	ctx := t.Context()
	last, err := s.LastRevision(ctx)
	must(t, err)
	revisions, err := s.Revisions(ctx, ofKind(record.Radiograph, "main"), 0, last, 5)
	expect(t, count(revisions, err), 3)
	removal := record.Revision{
		Number: last, Instance: 4, Kind: record.Radiograph, Archive: "main", ImageUID: "4", Removed: true,
	}
	expect(t, *revisions[2], removal)

	must(t, s.PruneRemovals(ctx, soon()))
	expect(t, got(s.RevisionLog(ctx)), &record.RevisionLog{PrunedUpTo: last})
	expect(t, count(s.Revisions(ctx, record.Filter{}, 0, last, 5)), 3)
}

func TestALongQueueIsReadOnlyAtItsHead(t *testing.T) {
	p := explain(t, openSQLite(t), dueDeliveries, []any{"route/a", 1})
	p.mustStartWith("deliveries_by_turn (state=? AND destination=?")
	p.mustHave("deliveries_by_image")
	p.mustLack(sorting)
}
