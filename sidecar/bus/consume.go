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
	// consumerPrefix and an archive's name make the name of the archive's durable consumer.
	consumerPrefix = "akin-"
	// ackWait is how soon the server redelivers the events of a killed process. A live process keeps extending it.
	ackWait = 10 * time.Second
	// pullWait is how long one request for an event waits.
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
type Handler func(ctx context.Context, m Message) (retryAfter time.Duration)

// Consume hands the events of one archive to handle, one at a time, until ctx
// ends or NATS fails. Calls for one archive share its durable consumer.
// It calls connected once, as soon as that consumer exists.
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
		// There is no limit, so that events that wait for a retry do not hold up the rest.
		MaxAckPending: -1,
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
			// A timeout means that no event is waiting, or that the server has lost the consumer. Info shows which.
			_, err = consumer.Info(ctx)
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// deliver passes a message to the handler, and then acknowledges it or has it redelivered later.
func deliver(ctx context.Context, message jetstream.Msg, handle Handler) error {
	meta, err := message.Metadata()
	if err != nil {
		return err
	}
	handled := make(chan struct{})
	go extendAckWait(message, handled)
	retryAfter := handle(ctx, Message{
		Subject:   message.Subject(),
		Body:      message.Data(),
		Sequence:  meta.Sequence.Stream,
		Delivery:  meta.NumDelivered,
		Published: meta.Timestamp,
	})
	close(handled)
	if retryAfter > 0 {
		return message.NakWithDelay(retryAfter)
	}
	return message.Ack()
}

// extendAckWait keeps the server from redelivering a message until handled is closed.
func extendAckWait(message jetstream.Msg, handled <-chan struct{}) {
	ticker := time.NewTicker(ackWait / 3)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			_ = message.InProgress() // If this fails, the event is at worst delivered twice.
		case <-handled:
			return
		}
	}
}
