package bus

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"example.com/akin/plugin/event"
)

const (
	consumerPrefix = "akin-"
	// ackWait is how long the events of a killed process wait. A live one keeps renewing it.
	ackWait  = 10 * time.Second
	pullWait = 3 * time.Second
)

// Message is one delivery of an event, not yet parsed.
type Message struct {
	Subject string
	Body    []byte
	// Sequence is the message's place in the stream, and Delivery counts its deliveries from 1.
	Sequence, Delivery uint64
	Published          time.Time
}

// Handler handles a message. It returns 0 when it is finished with it, or else
// how long to wait before the next delivery.
type Handler func(ctx context.Context, m Message) (again time.Duration)

// Consume hands the events of one archive to handle, one at a time, until ctx
// ends or NATS fails. Calls for one archive share its durable consumer.
func (b *Bus) Consume(ctx context.Context, archive string, connected func(), handle Handler) error {
	stream, err := b.stream(ctx)
	if err != nil {
		return err
	}
	consumer, err := stream.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{
		Durable:       consumerPrefix + archive,
		FilterSubject: event.Subject(archive, event.Any),
		AckPolicy:     jetstream.AckExplicitPolicy,
		AckWait:       ackWait,
		MaxAckPending: -1, // events that wait for a retry must not hold up the rest
	})
	if err != nil {
		return err
	}
	connected()
	for ctx.Err() == nil {
		pull, cancel := context.WithTimeout(ctx, pullWait)
		message, err := consumer.Next(jetstream.FetchContext(pull))
		cancel()
		if err == nil {
			err = deliver(ctx, message, handle)
		} else if errors.Is(err, nats.ErrTimeout) || errors.Is(err, context.DeadlineExceeded) {
			_, err = consumer.Info(ctx) // idle, unless the server has lost the consumer
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

func deliver(ctx context.Context, message jetstream.Msg, handle Handler) error {
	meta, err := message.Metadata()
	if err != nil {
		return err
	}
	done := make(chan struct{})
	go func() {
		renew := time.NewTicker(ackWait / 3)
		defer renew.Stop()
		for {
			select {
			case <-renew.C:
				_ = message.InProgress() // at worst the event is delivered twice
			case <-done:
				return
			}
		}
	}()
	again := handle(ctx, Message{message.Subject(), message.Data(), meta.Sequence.Stream, meta.NumDelivered, meta.Timestamp})
	close(done)
	if again > 0 {
		return message.NakWithDelay(again)
	}
	return message.Ack()
}
