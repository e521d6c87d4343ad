package bus

import (
	"strings"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/config"
)

func publishResult(t *testing.T, b *Bus, id string) error {
	return b.PublishResult(t.Context(), event.ResultSubject("main", event.Tagged), id, "application/json", []byte("{}"))
}

func TestResultsHaveABoundedStreamOfTheirOwn(t *testing.T) {
	b := open(t, config.NATS{})
	waiting := stored("main", "1.1")
	publish(t, b, waiting)
	for _, id := range []string{"a", "b", "a"} {
		check(t, publishResult(t, b, id))
	}

	stream, err := b.js.Stream(t.Context(), resultStreamName)
	check(t, err)
	if info := stream.CachedInfo(); info.State.Msgs != 2 || info.Config.MaxBytes <= 0 {
		t.Errorf("got %+v", info)
	}
	awaitWaiting(t, b, map[string]int{"main": 1})
	expectDelivery(t, consume(t, b, "main", acknowledge), waiting, 1)
}

func TestTheStreamOfResultsIsMadeAgainOnceItIsDeleted(t *testing.T) {
	b := open(t, config.NATS{})
	check(t, publishResult(t, b, "a"))
	check(t, b.js.DeleteStream(t.Context(), resultStreamName))
	if publishResult(t, b, "b") == nil {
		t.Error("a result counts as stored without a stream")
	}
	check(t, publishResult(t, b, "b"))
}

func TestResultsInTheStreamOfStorageEventsAreNotTakenForThose(t *testing.T) {
	b := open(t, config.NATS{})
	shared := jetstream.StreamConfig{Name: "ALL", Subjects: []string{allEvents, allResults}}
	stream, err := b.js.CreateStream(t.Context(), shared)
	check(t, err)
	ofResults := jetstream.ConsumerConfig{Durable: "akin-engine", FilterSubject: allResults}
	_, err = stream.CreateConsumer(t.Context(), ofResults)
	check(t, err)

	check(t, publishResult(t, b, "a"))
	e := stored("main", "1.1")
	publish(t, b, e)
	expectDelivery(t, consume(t, b, "main", acknowledge), e, 1)
	awaitWaiting(t, b, map[string]int{"main": 0})

	shared.MaxMsgs = 100
	_, err = b.js.UpdateStream(t.Context(), shared)
	check(t, err)
	if err := b.CheckResults(t.Context()); err == nil || !strings.Contains(err.Error(), "narrow its subjects") {
		t.Errorf("results may crowd out storage events: %v", err)
	}
}
