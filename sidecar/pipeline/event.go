package pipeline

import (
	"context"
	"errors"
	"fmt"
	"time"

	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/bus"
	"example.com/akin/sidecar/store"
)

func (l *Lane) events(changes archive.Changes) (events []event.Event) {
	for _, instance := range changes.Stored {
		events = append(events, event.Event{Archive: l.cfg.Name, Kind: event.Stored, Instance: instance})
	}
	for _, instance := range changes.Deleted {
		events = append(events, event.Event{Archive: l.cfg.Name, Kind: event.Deleted, Instance: instance})
	}
	return events
}

// publish puts an archive's changes on the bus.
func (l *Lane) publish(ctx context.Context, changes archive.Changes) error {
	l.warnOfGaps(changes)
	if changes.Unseen {
		if err := l.backfillExisting(ctx); err != nil {
			return err
		}
	}
	if err := l.recordUnreadable(ctx, changes.Unreadable); err != nil {
		return err
	}
	return l.Bus.Publish(ctx, l.events(changes)...)
}

func (l *Lane) recordUnreadable(ctx context.Context, files map[string]error) (err error) {
	for name, cause := range files {
		if cause == nil {
			err = l.catalogue.Store.ClearRefusal(ctx, l.cfg.Name, "file "+name)
		} else {
			l.log.Warn("a file is unreadable; `akin failures list` names it", "error", cause)
			err = l.catalogue.Store.Refuse(ctx, store.Refusal{Archive: l.cfg.Name, Subject: "file " + name, Outcome: store.Broken, Cause: cause.Error()})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// consume handles the archive's events, one at a time.
func (l *Lane) consume(ctx context.Context) {
	l.repeat(ctx, "NATS", func() (time.Duration, error) {
		return 0, l.Bus.Consume(ctx, l.cfg.Name, func() { l.note("NATS", nil) }, l.handle)
	}, nil)
}

func (l *Lane) handle(ctx context.Context, m bus.Message) time.Duration {
	e, err := event.Parse(m.Subject, m.Body)
	if err != nil {
		err = l.refuse(ctx, fmt.Sprintf("event %d", m.Sequence), nil, fmt.Errorf("malformed event: %w", err))
	} else {
		err = l.attempt(ctx, store.Work{Kind: e.Kind, Instance: e.Instance, Live: true, Heard: m.Published}, int(m.Delivery))
	}
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		return time.Millisecond // for the next start
	}
	l.log.Warn("an event will be tried again", "instance", e.SOPInstanceUID, "attempt", m.Delivery, "error", err)
	if _, remote := errors.AsType[archiveFault](err); remote {
		return backoff(int(m.Delivery), longestRetry)
	}
	return backoff(int(m.Delivery), 2*longestProbe) // a fault of Akin's own, such as a full disk
}
