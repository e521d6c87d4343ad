package ingest

import (
	"context"
	"errors"
	"fmt"
	"time"

	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/bus"
	"example.com/akin/sidecar/internal/background"
	"example.com/akin/sidecar/record"
)

// consume handles the archive's events, one at a time, until ctx ends.
func (x *indexer) consume(ctx context.Context) {
	const activity = "NATS"
	connected := func() { x.link.Monitor.Record(activity, nil) }
	x.link.Monitor.Repeat(ctx, activity, nil, func(ctx context.Context) (time.Duration, error) {
		return 0, x.bus.Consume(ctx, x.name, connected, x.handleEvent)
	})
}

// handleEvent returns how long NATS is to wait before it delivers the event again, or 0 if the event is done with.
func (x *indexer) handleEvent(ctx context.Context, message bus.Message) time.Duration {
	attempt := int(message.Delivery)
	e, err := event.Parse(message.Subject, message.Body)
	if err != nil {
		err = x.refuse(ctx, fmt.Sprintf("event %d", message.Sequence), nil, fmt.Errorf("malformed event: %w", err))
	} else {
		err = x.attempt(ctx, taskOf(e, message.Published), attempt)
	}
	if err == nil {
		x.stall.end(message.Sequence)
		return 0
	}
	if ctx.Err() != nil {
		// Akin is stopping. The next start gets the event at once.
		return time.Millisecond
	}

	x.link.Log.Warn("an event will be tried again", "instance", e.SOPInstanceUID, "attempt", attempt, "error", err)
	fault, archivesFault := errors.AsType[archive.ObjectError](err)
	pause := background.Backoff(attempt, background.LongestRetry)
	if !archivesFault {
		// The fault is Akin's own, such as a full disk. Work should resume soon after it is mended.
		pause = background.Backoff(attempt, 2*background.LongestProbe)
	}
	// An object with a limit on its attempts ends among the failures instead.
	isEndless := !archivesFault || archive.RetryLimit(fault) == archive.Forever
	if isEndless && attempt >= attemptsBeforeFault {
		x.stall.show(message.Sequence, err, pause)
	}
	return pause
}

func taskOf(e event.Event, heard time.Time) record.Task {
	return record.Task{Event: e.Kind, Instance: e.Instance, Live: true, Heard: heard}
}
