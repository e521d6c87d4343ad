package results

import (
	"context"

	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/record"
)

// StreamName is the name of the NATS stream as a destination.
const StreamName = "stream/results"

// Publish returns once a stream has stored a message. The ID lets the stream drop a repeat.
type Publish func(ctx context.Context, subject, id, mediaType string, body []byte) error

// Stream is the destination that publishes results to NATS.
type Stream struct {
	subscriber
	publish Publish
}

// NewStream returns the stream as the destination of some kinds of event, or of all for nil.
func NewStream(events []event.Kind, wording Wording, publish Publish) *Stream {
	subscription := Subscription{Destination: StreamName, Events: events}
	return &Stream{subscriber: subscriber{subscription: subscription, wording: wording}, publish: publish}
}

// Send implements [outbox.Destination]. Every failure of NATS is an outage, since all events are alike to it.
func (s *Stream) Send(ctx context.Context, d *record.Delivery) error {
	id, kind, err := envelopeOf(d.Payload)
	if err != nil {
		return err
	}
	return s.publish(ctx, event.ResultSubject(d.Archive, kind), id, mediaType, d.Payload)
}
