package outbox

import (
	"context"
	"time"

	"example.com/akin/sidecar/internal/background"
)

// idlePause is how often an idle destination looks for work whose time of retry has come.
const idlePause = time.Second

// Destination is somewhere that Akin sends to. Each has its own queue and its own back-off, so one that is down
// delays no other.
type Destination struct {
	// Monitor is where the destination's faults show.
	Monitor *background.Monitor
	// Due returns the oldest deliveries that may be attempted now.
	Due func(ctx context.Context, now time.Time) ([]Delivery, error)
}

// Delivery makes one attempt to send one item, and records how that went.
// It returns an error only for a failure of Akin's own, which pauses the whole destination.
type Delivery func(context.Context) error

// Deliver sends what is due to a destination, in order, until ctx ends. Run it on one node at a time.
func (o *Outbox) Deliver(ctx context.Context, to Destination) {
	to.Monitor.Repeat(ctx, "outbox", o.due, func(ctx context.Context) (time.Duration, error) {
		deliveries, err := to.Due(ctx, time.Now())
		if err != nil || len(deliveries) == 0 {
			return idlePause, err
		}
		for _, deliver := range deliveries {
			if err := deliver(ctx); err != nil {
				return 0, err
			}
		}
		return 0, nil
	})
}
