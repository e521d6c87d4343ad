package outbox

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// Destination is a system that hears of changes of images: the stream of results, a webhook or the end of a route.
// It says what is due and how to send it. The outbox does the rest: the queue, the order, the retries and the counts.
type Destination interface {
	// Name returns the sort and the configured name, such as "webhook/engine". It is stored with each delivery.
	Name() string
	// Due returns the deliveries that a change causes, in order, as [record.NewDelivery] makes them.
	// It runs in the transaction of every change of every image, so it must be quick, and must not use the network.
	Due(ctx context.Context, q store.Queries, change *Change) ([]*record.Delivery, error)
	// Send makes one attempt, within a time limit of its own. Calls come one at a time, and on one node.
	//
	// It returns nil once the destination has the item. [ErrObsolete], a [Postponed] and a [Refused] concern this
	// delivery alone. Any other error is an outage: the whole destination backs off, and nothing is given up.
	// The text of an error is shown to operators, so it must have no secret and no patient data.
	Send(ctx context.Context, d *record.Delivery) error
}

// Change is one change of an image, as the catalogue commits it.
type Change struct {
	// ID and At are set by the outbox, and are the same for every destination.
	ID uuid.UUID
	At time.Time
	// Before is nil for a new image, and After is nil for one that leaves the catalogue.
	Before, After *record.Instance
	// Arrived tells that an archive has just announced the image, for the first time or with other content.
	// It is false for all that a backfill or an import finds, even if that asks for reports.
	Arrived bool
	// Replayed tells that the announcement may repeat one from before Akin was restored from a backup.
	Replayed bool
	// NewWork is what people have just said of the picture. Work that a new image brings along does not count.
	NewWork record.History
	// Marked tells that a cervigram has gained or lost a marking, or that one has changed.
	Marked bool
}

// Image returns the record after the change, or the last one of an image that leaves.
func (c *Change) Image() *record.Instance {
	if c.After == nil {
		return c.Before
	}
	return c.After
}

// Corrected tells that a person has just corrected the image, or has taken a correction back.
// An answer to a question of Akin's is no correction.
func (c *Change) Corrected() bool {
	if c.Before == nil || c.After == nil || len(c.NewWork) == 0 {
		return false
	}
	before, after := c.Before.Correction, c.After.Correction
	if before == nil || after == nil {
		return before != after
	}
	return before.Code != after.Code || !before.At.Equal(after.At)
}

// ErrObsolete tells that a delivery is no longer wanted. It is dropped, and its OnceKey is free again.
var ErrObsolete = errors.New("the delivery is no longer wanted")

// Postponed tells that a delivery cannot be sent yet. That costs it no attempt.
type Postponed struct {
	For time.Duration
	// Cause is the fault that the delivery waits out, or nil if its waiting is no fault.
	Cause error
}

func (p Postponed) Error() string { return "postponed for " + p.For.String() }

// Refused tells that a destination works, but does not take one item.
type Refused struct {
	Cause error
	// Attempts is how many to make in all, before the delivery is listed as failed.
	Attempts int
}

func (r Refused) Error() string { return r.Cause.Error() }
func (r Refused) Unwrap() error { return r.Cause }

// Busy is an outage for which the destination has said how long to wait.
type Busy struct {
	Cause error
	For   time.Duration
}

func (b Busy) Error() string { return b.Cause.Error() }
func (b Busy) Unwrap() error { return b.Cause }
