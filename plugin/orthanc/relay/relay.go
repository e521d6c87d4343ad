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
	"strings"
	"time"

	"example.com/akin/plugin/event"
	"example.com/akin/plugin/orthanc"
)

// Host is what a relay needs of Orthanc. Its functions must be safe for
// concurrent use, and fail harmlessly once Orthanc has stopped.
type Host struct {
	Get orthanc.REST
	// Property reads a global property of the database. It is "" if it was never set.
	Property    func(number int32) (string, error)
	SetProperty func(number int32, value string) error
	// Warn writes to Orthanc's log, which by default shows nothing milder.
	Warn func(message string)
}

const (
	// idlePause bounds the wait for a change that no callback told of.
	idlePause                = 2 * time.Second
	firstRetry, longestRetry = 250 * time.Millisecond, 5 * time.Second
)

// Relay publishes the events of one Orthanc. Orthanc's threads may call its
// methods while [Relay.Run] runs.
type Relay struct {
	host    Host
	cursor  cursor
	spool   *spool
	changed chan struct{}

	// These belong to Run.
	publisher publisher
	recent    recent
	page      *orthanc.Page // what is left of a page that is partly published
}

// Open opens the spool. It calls neither Orthanc nor NATS.
func Open(cfg Config, host Host) (*Relay, error) {
	spool, err := openSpool(cfg.SpoolDirectory)
	if err != nil {
		return nil, fmt.Errorf(`"SpoolDirectory" must be a folder that Orthanc can write to: %w`, err)
	}
	return &Relay{
		host: host, cursor: cursor{host: host, archive: cfg.Archive}, spool: spool,
		changed: make(chan struct{}, 1), publisher: publisher{cfg: cfg},
	}, nil
}

// Close closes the spool. What is not yet published waits for the next relay.
func (r *Relay) Close() error { return r.spool.close() }

// Storing is to be called before Orthanc stores an instance. Orthanc opens its
// ports before it lets [Relay.Run] begin, and on the first run an instance that
// came in between would count as an older one.
func (r *Relay) Storing() {
	_ = r.cursor.load(context.Background()) // Run tries again, and reports
}

// Stored tells that the change log has grown.
func (r *Relay) Stored() { r.wake() }

// Deleted records that the instance with an Orthanc ID was deleted.
func (r *Relay) Deleted(id string) {
	if err := r.spool.add(id); err != nil {
		r.host.Warn(fmt.Sprintf("the deletion of %s is left to Akin's reconciliation: %v", id, err))
	}
	r.wake()
}

func (r *Relay) wake() {
	select {
	case r.changed <- struct{}{}:
	default:
	}
}

// Run publishes until ctx ends. It outlasts any failure, and logs each cause once.
func (r *Relay) Run(ctx context.Context) {
	defer r.publisher.close()
	failure, retry := "", firstRetry
	for {
		more, err := r.round(ctx)
		if ctx.Err() != nil {
			return
		}
		pause, changed := idlePause, r.changed
		if err != nil {
			if cause, _, _ := strings.Cut(err.Error(), "\n"); cause != failure { // a stack trace differs each time
				failure = cause
				r.host.Warn("events are kept and will be sent later: " + err.Error())
			}
			pause, changed, retry = retry, nil, min(2*retry, longestRetry)
		} else if failure != "" {
			failure, retry = "", firstRetry
			r.host.Warn("events are being sent again")
		}
		if more {
			continue
		}
		select {
		case <-ctx.Done():
			return
		case <-changed:
		case <-time.After(pause):
		}
	}
}

// round publishes a batch of each kind, and tells whether more are waiting.
func (r *Relay) round(ctx context.Context) (more bool, err error) {
	defer func() {
		if fault := recover(); fault != nil { // it would end Orthanc
			more, err = false, fmt.Errorf("a fault in the plugin: %v\n%s", fault, debug.Stack())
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
	return err == nil && (moreStored || moreDeleted), err
}

func (r *Relay) publishStored(ctx context.Context) (more bool, err error) {
	if r.page == nil {
		page, err := orthanc.Feed{Get: r.host.Get}.Next(ctx, r.cursor.position)
		if err != nil {
			return false, fmt.Errorf("reading the change log: %w", err)
		}
		if page.Cursor == r.cursor.position {
			return false, nil
		}
		r.page = &page
	}
	for ; len(r.page.Stored) > 0; r.page.Stored = r.page.Stored[1:] {
		if err := r.publisher.publish(ctx, event.Stored, r.page.Stored[0]); err != nil {
			return false, err
		}
		r.recent.add(r.page.Stored[0])
	}
	if err := r.cursor.move(r.page.Cursor); err != nil {
		return false, err
	}
	r.page = nil
	return true, nil // the page may be older than the last call of wake
}
