package bus

import (
	"context"
	"errors"

	"github.com/nats-io/nats.go/jetstream"
)

// Transfer publishes the events that wait in one bus to another, in order, and returns their number.
// They also stay in the first.
func Transfer(ctx context.Context, from, to *Bus) (count int, err error) {
	stream, err := from.stream(ctx)
	if err != nil {
		return 0, err
	}
	if err := to.Check(ctx); err != nil {
		return 0, err
	}
	nextSequence := uint64(1)
	for {
		message, err := stream.GetMsg(ctx, nextSequence, jetstream.WithGetMsgSubject(allEvents))
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			return count, nil
		}
		if err != nil {
			return count, err
		}
		if _, err := to.js.Publish(ctx, message.Subject, message.Data); err != nil {
			return count, err
		}
		count++
		nextSequence = message.Sequence + 1
	}
}
