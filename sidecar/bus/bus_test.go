package bus

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"example.com/akin/internal/testrig"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/config"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// open returns a bus that is closed at the end of the test. The zero configuration gives it a server of its own.
func open(t *testing.T, cfg config.NATS) *Bus {
	t.Helper()
	b, err := Open(cfg, t.TempDir(), slog.New(slog.DiscardHandler))
	check(t, err)
	t.Cleanup(b.Close)
	return b
}

// openListening returns a bus whose embedded server listens on loopback, and the configuration for joining it.
func openListening(t *testing.T) (*Bus, config.NATS) {
	t.Helper()
	address := fmt.Sprint("127.0.0.1:", testrig.FreePort(t))
	const credentials = "akin:secret"
	b := open(t, config.NATS{Endpoint: config.Endpoint{Listen: address}, Credentials: credentials})
	return b, config.NATS{URL: "nats://" + address, Credentials: credentials}
}

func stored(archive, uid string) event.Event {
	return event.Event{Archive: archive, Kind: event.Stored, Instance: event.Instance{SOPInstanceUID: uid}}
}

func publish(t *testing.T, b *Bus, events ...event.Event) {
	t.Helper()
	check(t, b.Check(t.Context()))
	check(t, b.Publish(t.Context(), events...))
}

func acknowledge(Message) time.Duration { return 0 }

// consume handles an archive's events until the test ends. It returns the deliveries, in order.
func consume(t *testing.T, b *Bus, archive string, retryAfter func(Message) time.Duration) <-chan Message {
	deliveries := make(chan Message, 100)
	var consuming sync.WaitGroup
	consuming.Go(func() {
		err := b.Consume(t.Context(), archive, func() {}, func(_ context.Context, m Message) time.Duration {
			deliveries <- m
			return retryAfter(m)
		})
		if t.Context().Err() == nil {
			t.Errorf("Consume ended early: %v", err)
		}
	})
	t.Cleanup(consuming.Wait)
	return deliveries
}

func receive[T any](t *testing.T, channel <-chan T) T {
	t.Helper()
	select {
	case value := <-channel:
		return value
	case <-time.After(20 * time.Second):
		t.Fatal("nothing arrived")
		panic("unreachable")
	}
}

// expectDelivery checks that the next delivery is the given event, for the given time.
func expectDelivery(t *testing.T, deliveries <-chan Message, want event.Event, delivery uint64) {
	t.Helper()
	got := receive(t, deliveries)
	subject, body := want.Marshal()
	if got.Subject != subject || !slices.Equal(got.Body, body) || got.Delivery != delivery {
		t.Fatalf("got delivery %d of %s %s, want %d of %s %s", got.Delivery, got.Subject, got.Body, delivery, subject, body)
	}
}

// awaitWaiting waits for the counts, since an acknowledgement takes effect a moment after its handler returns.
func awaitWaiting(t *testing.T, b *Bus, want map[string]int) {
	t.Helper()
	testrig.Eventually(t, fmt.Sprint("the waiting events to be ", want), func() bool {
		got, err := b.Waiting(t.Context())
		check(t, err)
		return maps.Equal(got, want)
	})
}

func TestAHandledEventLeavesTheQueue(t *testing.T) {
	b := open(t, config.NATS{})
	first, second := stored("main", "1.1"), stored("main", "1.2")
	publish(t, b, first, second)

	deliveries := consume(t, b, "main", acknowledge)
	expectDelivery(t, deliveries, first, 1)
	expectDelivery(t, deliveries, second, 1)

	awaitWaiting(t, b, map[string]int{"main": 0})
	testrig.Eventually(t, "the stream to be empty", func() bool {
		stream, err := b.stream(t.Context())
		check(t, err)
		return stream.CachedInfo().State.Msgs == 0
	})
}

func TestAnEventIsRedeliveredAfterTheDelayThatItsHandlerAsksFor(t *testing.T) {
	const delay = 300 * time.Millisecond
	b := open(t, config.NATS{})
	e := stored("main", "1.1")
	publish(t, b, e)

	start := time.Now()
	deliveries := consume(t, b, "main", func(m Message) time.Duration {
		if m.Delivery == 1 {
			return delay
		}
		return 0
	})
	expectDelivery(t, deliveries, e, 1)
	expectDelivery(t, deliveries, e, 2)

	// After ackWait, the server would have redelivered the event unasked.
	elapsed := time.Since(start)
	if elapsed < delay || elapsed >= ackWait {
		t.Errorf("redelivered after %v, want about %v", elapsed, delay)
	}
	awaitWaiting(t, b, map[string]int{"main": 0})
}

func TestAnEventThatWaitsForARetryIsCountedButHoldsUpNoOther(t *testing.T) {
	b := open(t, config.NATS{})
	failing, next := stored("main", "1.1"), stored("main", "1.2")
	publish(t, b, failing, next)

	deliveries := consume(t, b, "main", func(m Message) time.Duration {
		if m.Sequence == 1 {
			return time.Hour
		}
		return 0
	})
	expectDelivery(t, deliveries, failing, 1)
	expectDelivery(t, deliveries, next, 1)
	awaitWaiting(t, b, map[string]int{"main": 1})
}

func TestEventsOfAnArchiveWithoutAConsumerAreKeptAndCounted(t *testing.T) {
	b := open(t, config.NATS{})
	ours := stored("main", "1.3")
	publish(t, b, stored("other", "1.1"), stored("other", "1.2"), ours)
	awaitWaiting(t, b, map[string]int{"main": 1, "other": 2})

	expectDelivery(t, consume(t, b, "main", acknowledge), ours, 1)
	awaitWaiting(t, b, map[string]int{"main": 0, "other": 2})

	age, err := b.OldestAge(t.Context(), "other")
	if age <= 0 || err != nil {
		t.Errorf("the oldest waiting event has the age %v, %v", age, err)
	}
}

func TestEventsSurviveARestartOfTheEmbeddedServer(t *testing.T) {
	dir := t.TempDir()
	log := slog.New(slog.DiscardHandler)
	e := stored("main", "1.1")
	before, err := Open(config.NATS{}, dir, log)
	check(t, err)
	publish(t, before, e)
	before.Close()

	after, err := Open(config.NATS{}, dir, log)
	check(t, err)
	t.Cleanup(after.Close)
	expectDelivery(t, consume(t, after, "main", acknowledge), e, 1)
}

func TestAnOperatorsOwnStreamIsUsedAsItIs(t *testing.T) {
	b := open(t, config.NATS{})
	own, err := b.js.CreateStream(t.Context(), jetstream.StreamConfig{
		Name:      "HOSPITAL",
		Subjects:  []string{"pacs.>"},
		Retention: jetstream.LimitsPolicy,
		MaxAge:    time.Hour,
	})
	check(t, err)
	e := stored("main", "1.1")
	publish(t, b, e)
	expectDelivery(t, consume(t, b, "main", acknowledge), e, 1)

	// This stream keeps an event that has been handled, which must not count as waiting.
	awaitWaiting(t, b, map[string]int{"main": 0})
	age, err := b.OldestAge(t.Context(), "main")
	if age != 0 || err != nil {
		t.Errorf("no event waits, but the oldest has the age %v, %v", age, err)
	}
	info, err := own.Info(t.Context())
	check(t, err)
	if info.Config.Retention != jetstream.LimitsPolicy || info.Config.MaxAge != time.Hour || info.State.Msgs != 1 {
		t.Errorf("the stream was changed: %+v", info)
	}
	if _, err := b.js.Stream(t.Context(), streamName); !errors.Is(err, jetstream.ErrStreamNotFound) {
		t.Errorf("Akin made a stream of its own too: %v", err)
	}
}

func TestPingCreatesNoStreamButCheckDoes(t *testing.T) {
	b := open(t, config.NATS{})
	check(t, b.Ping(t.Context()))
	if _, err := b.js.Stream(t.Context(), streamName); !errors.Is(err, jetstream.ErrStreamNotFound) {
		t.Errorf("after Ping: %v", err)
	}
	check(t, b.Check(t.Context()))
	if _, err := b.js.Stream(t.Context(), streamName); err != nil {
		t.Errorf("after Check: %v", err)
	}
}

func TestWithWrongCredentialsTheBusOpensButTakesNoEvent(t *testing.T) {
	_, cfg := openListening(t)
	cfg.Credentials = "akin:mistyped"
	b := open(t, cfg)
	if b.Ping(t.Context()) == nil {
		t.Error("Ping succeeded")
	}
	if b.Publish(t.Context(), stored("main", "1.1")) == nil {
		t.Error("Publish succeeded")
	}
}

func TestASignalReachesEveryNodeThatListensForItsName(t *testing.T) {
	sender, cfg := openListening(t)
	other := open(t, cfg)
	heard := make(chan string, 10)
	subscribe := func(b *Bus, name, listener string) func() {
		send, err := b.Signal(name, func() { heard <- listener })
		check(t, err)
		check(t, b.conn.Flush())
		return send
	}
	subscribe(other, "models", "wrong name")
	subscribe(other, "reports", "other")
	send := subscribe(sender, "reports", "sender")

	send()
	got := []string{receive(t, heard), receive(t, heard)}
	slices.Sort(got)
	if !slices.Equal(got, []string{"other", "sender"}) || len(heard) > 0 {
		t.Errorf("heard by %q and %d more", got, len(heard))
	}
}

func TestTransferCopiesOnlyTheWaitingEventsInOrder(t *testing.T) {
	from, to := open(t, config.NATS{}), open(t, config.NATS{})
	first, handled, second := stored("main", "1.1"), stored("other", "1.2"), stored("main", "1.3")
	publish(t, from, first, handled, second)
	expectDelivery(t, consume(t, from, "other", acknowledge), handled, 1)
	testrig.Eventually(t, "the handled event to leave the stream", func() bool {
		stream, err := from.stream(t.Context())
		check(t, err)
		return stream.CachedInfo().State.Msgs == 2
	})

	count, err := Transfer(t.Context(), from, to)
	if count != 2 || err != nil {
		t.Fatalf("transferred %d events, %v", count, err)
	}
	awaitWaiting(t, from, map[string]int{"main": 2, "other": 0})
	awaitWaiting(t, to, map[string]int{"main": 2})
	deliveries := consume(t, to, "main", acknowledge)
	expectDelivery(t, deliveries, first, 1)
	expectDelivery(t, deliveries, second, 1)
}
