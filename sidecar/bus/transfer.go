package bus

import (
	"context"
	"errors"

	"github.com/nats-io/nats.go/jetstream"
)

// Transfer publishes the events that wait in one bus to another, and returns their number.
func Transfer(ctx context.Context, from, to *Bus) (n int, err error) {
	stream, err := from.stream(ctx)
	if err == nil {
		err = to.Check(ctx)
	}
	for next := uint64(1); err == nil; n++ {
		var m *jetstream.RawStreamMsg
		if m, err = stream.GetMsg(ctx, next, jetstream.WithGetMsgSubject(allEvents)); errors.Is(err, jetstream.ErrMsgNotFound) {
			return n, nil
		} else if err == nil {
			next = m.Sequence + 1
			_, err = to.js.Publish(ctx, m.Subject, m.Data)
		}
	}
	return n, err
}
