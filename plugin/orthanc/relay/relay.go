// Package relay is the Orthanc plugin without its cgo: it carries what happens
// in Orthanc to NATS JetStream, at least once.
//
// Stored instances come from the change log, behind a cursor that moves only
// after JetStream's acknowledgement. The log omits deletions, so those come from
// Orthanc's callback, through a file. No callback waits for the network.
package relay

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"example.com/akin/plugin/event"
	"example.com/akin/plugin/orthanc"
)

// Host is what a relay needs of Orthanc. Its functions must be safe for
// concurrent use, and fail harmlessly once Orthanc has stopped.
type Host struct {
	// Get answers a GET of Orthanc's REST API.
	Get orthanc.REST
	// Property reads a global property of the database. It is "" if it was never set.
	Property    func(number int32) (string, error)
	SetProperty func(number int32, value string) error
	// Warn writes to Orthanc's log, which by default shows nothing milder.
	Warn func(message string)
}

const (
	// idlePause is how often the change log is read when no callback has announced a change.
	idlePause = 2 * time.Second

	// The pause after a failure starts at firstBackoff, and doubles with each further failure up to maxBackoff.
	firstBackoff = 250 * time.Millisecond
	maxBackoff   = 5 * time.Second
)

// Relay publishes the events of one Orthanc. Orthanc's threads may call its
// methods while [Relay.Run] runs.
type Relay struct {
	host    Host
	cursor  cursor
	spool   *spool
	changed chan struct{} // A value in it wakes Run.

	// Only the goroutine of Run uses these.
	publisher publisher
	recent    recentInstances
	page      *orthanc.Page // It holds what is left of a page that is partly published.
}

// Open opens the spool. It calls neither Orthanc nor NATS.
func Open(cfg Config, host Host) (*Relay, error) {
	spool, err := openSpool(cfg.SpoolDirectory)
	if err != nil {
		return nil, fmt.Errorf(`"SpoolDirectory" must be a folder that Orthanc can write to: %w`, err)
	}
	return &Relay{
		host:      host,
		cursor:    cursor{host: host, archive: cfg.Archive},
		spool:     spool,
		changed:   make(chan struct{}, 1),
		publisher: publisher{cfg: cfg},
	}, nil
}

// Close closes the spool. What is not yet published waits for the next relay.
func (r *Relay) Close() error { return r.spool.close() }

// Storing must be called before Orthanc stores an instance. It makes sure that the cursor exists by then.
// Orthanc opens its ports before [Relay.Run] can begin, so on the first run an instance that arrived in between
// would otherwise lie before the cursor and never be published.
func (r *Relay) Storing() {
	_ = r.cursor.load(context.Background()) // After a failure, Run tries again and logs the cause.
}

// Stored tells the relay that the change log has grown.
func (r *Relay) Stored() { r.wake() }

// Deleted records that the instance with an Orthanc ID was deleted.
func (r *Relay) Deleted(id string) {
	if err := r.spool.add(id); err != nil {
		r.host.Warn(fmt.Sprintf("the deletion of %s is left to Akin's reconciliation: %v", id, err))
	}
	r.wake()
}

// wake ends the pause of Run. It never blocks.
func (r *Relay) wake() {
	select {
	case r.changed <- struct{}{}:
	default:
	}
}

// Run publishes until ctx ends. It retries after any failure, and logs a cause once however often it repeats.
func (r *Relay) Run(ctx context.Context) {
	defer r.publisher.close()
	loggedCause := ""
	backoff := firstBackoff
	for ctx.Err() == nil {
		more, err := r.publishBatch(ctx)
		if ctx.Err() != nil {
			return
		}
		if err != nil {
			// Only the first line is compared, because a stack trace differs each time.
			cause, _, _ := strings.Cut(err.Error(), "\n")
			if cause != loggedCause {
				loggedCause = cause
				r.host.Warn("events are kept and will be sent later: " + err.Error())
			}
			sleep(ctx, backoff, nil) // A new change does not shorten the backoff.
			backoff = min(2*backoff, maxBackoff)
			continue
		}
		if loggedCause != "" {
			loggedCause = ""
			backoff = firstBackoff
			r.host.Warn("events are being sent again")
		}
		if !more {
			sleep(ctx, idlePause, r.changed)
		}
	}
}

// sleep waits until the pause is over, ctx ends, or a value arrives on wake, which may be nil.
func sleep(ctx context.Context, pause time.Duration, wake <-chan struct{}) {
	select {
	case <-ctx.Done():
	case <-wake:
	case <-time.After(pause):
	}
}

// publishBatch publishes a batch of stored instances and a batch of deletions, and tells whether more may be waiting.
func (r *Relay) publishBatch(ctx context.Context) (more bool, err error) {
	defer func() {
		// A panic would end the whole Orthanc process, so it becomes an error.
		if fault := recover(); fault != nil {
			more = false
			err = fmt.Errorf("a fault in the plugin: %v\n%s", fault, debug.Stack())
		}
	}()
	if err := r.cursor.load(ctx); err != nil {
		return false, err
	}
	if err := r.publisher.connect(); err != nil {
		return false, err
	}
	moreStored, err := r.publishStored(ctx)
	if err != nil {
		return false, err
	}
	moreDeleted, err := r.spool.drain(func(id string) error {
		return r.publisher.publish(ctx, event.Deleted, r.recent.describe(id))
	})
	if err != nil {
		return false, err
	}
	return moreStored || moreDeleted, nil
}

// publishStored publishes one page of the change log, and then moves the cursor past it.
// After a failure, the next call goes on with the rest of the same page.
func (r *Relay) publishStored(ctx context.Context) (more bool, err error) {
	if r.page == nil {
		feed := orthanc.Feed{Get: r.host.Get}
		page, err := feed.Next(ctx, r.cursor.position, r.cursor.gaps...)
		if err != nil {
			return false, fmt.Errorf("reading the change log: %w", err)
		}
		if page.Cursor == r.cursor.position && slices.Equal(page.Gaps, r.cursor.gaps) {
			return false, nil
		}
		r.page = &page
	}
	for len(r.page.Stored) > 0 {
		instance := r.page.Stored[0]
		if err := r.publisher.publish(ctx, event.Stored, instance); err != nil {
			return false, err
		}
		r.recent.add(instance)
		r.page.Stored = r.page.Stored[1:]
	}
	if err := r.cursor.move(r.page.Cursor, r.page.Gaps); err != nil {
		return false, err
	}
	r.page = nil
	// Even if this was the last page when it was read, the log may have grown since.
	return true, nil
}
