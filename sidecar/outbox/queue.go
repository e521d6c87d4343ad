package outbox

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// Register adds a destination. Call it before the outbox is used, in every process that changes images.
func (o *Outbox) Register(to Destination) { o.destinations = append(o.destinations, to) }

// Destinations returns those that are registered. Run [Outbox.Deliver] for each.
func (o *Outbox) Destinations() []Destination { return o.destinations }

// ImageChanged queues what is due to each destination, within the transaction that changes the image.
func (o *Outbox) ImageChanged(ctx context.Context, tx *store.Tx, change *Change) error {
	change.ID = uuid.New()
	change.At = time.Now().UTC()
	for _, to := range o.destinations {
		deliveries, err := to.Due(ctx, tx.Queries, change)
		if err == nil {
			_, err = o.Queue(ctx, tx, to.Name(), deliveries)
		}
		if err != nil {
			return fmt.Errorf("queueing for %s: %w", to.Name(), err)
		}
	}
	return nil
}

// Queue adds deliveries to the queue of a destination. It returns their number, less those with a known OnceKey.
func (o *Outbox) Queue(ctx context.Context, tx *store.Tx, destination string, all []*record.Delivery) (int, error) {
	queued := 0
	for _, d := range all {
		d.Destination = destination
		added, err := tx.QueueDelivery(ctx, d)
		if err != nil {
			return 0, err
		}
		if added {
			queued++
		}
	}
	if queued > 0 {
		tx.AfterCommit(o.queued.Raise)
	}
	return queued, nil
}
