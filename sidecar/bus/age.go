package bus

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"example.com/akin/plugin/event"
)

// OldestAge returns how long ago the oldest of an archive's unhandled events was published, or 0 if there is none.
func (b *Bus) OldestAge(ctx context.Context, archive string) (time.Duration, error) {
	stream, err := b.stream(ctx)
	if err != nil {
		return 0, err
	}
	// The search starts after the last event up to which all are acknowledged, if the archive has a consumer yet.
	from := uint64(1)
	consumer, err := stream.Consumer(ctx, consumerPrefix+archive)
	if err == nil {
		from += consumer.CachedInfo().AckFloor.Stream
	}
	oldest, err := stream.GetMsg(ctx, from, jetstream.WithGetMsgSubject(event.Subject(archive, event.Any)))
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return 0, nil
	}
	if err != nil {
		return 0, err
	}
	return time.Since(oldest.Time), nil
}
