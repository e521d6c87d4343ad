package akintest

import (
	"slices"
	"strings"
	"sync"
	"testing"

	cloudevents "github.com/cloudevents/sdk-go/v2/event"

	"example.com/akin/internal/testrig"
	"example.com/akin/plugin/event"
)

// Event is a result event as another system has received it.
type Event struct {
	ID string
	// Kind is the last part of the type. It is the whole type for an event that is no result.
	Kind event.Kind
	Data event.Result
	Body string
}

// parseEvent reads a CloudEvent in structured JSON, and checks it against the specification.
func parseEvent(body []byte) (Event, error) {
	var e cloudevents.Event
	if err := e.UnmarshalJSON(body); err != nil {
		return Event{}, err
	}
	if err := e.Validate(); err != nil {
		return Event{}, err
	}
	kind := strings.TrimPrefix(e.Type(), event.ResultTypePrefix)
	parsed := Event{ID: e.ID(), Kind: event.Kind(kind), Body: string(body)}
	err := e.DataAs(&parsed.Data)
	return parsed, err
}

// Inbox has the events that a [Receiver] or a [Consumer] has taken. It fails the test if a repeat differs from the
// first event of its ID. It is safe for concurrent use.
type Inbox struct {
	t       testing.TB
	mu      sync.Mutex
	events  []Event
	repeats int
}

func (in *Inbox) add(e Event) {
	in.mu.Lock()
	defer in.mu.Unlock()
	first := slices.IndexFunc(in.events, func(earlier Event) bool { return earlier.ID == e.ID })
	if first < 0 {
		in.events = append(in.events, e)
		return
	}
	in.repeats++
	if in.events[first].Body != e.Body {
		in.t.Errorf("an event came as\n%s\nand again as\n%s", in.events[first].Body, e.Body)
	}
}

// Events returns the events in the order of their arrival, without repeats.
func (in *Inbox) Events() []Event {
	in.mu.Lock()
	defer in.mu.Unlock()
	return slices.Clone(in.events)
}

// Repeats counts the times that an event has come again.
func (in *Inbox) Repeats() int {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.repeats
}

// About returns the events about the image with a UID.
func (in *Inbox) About(uid string) []Event {
	return slices.DeleteFunc(in.Events(), func(e Event) bool { return e.Data.SOPInstanceUID != uid })
}

// Await waits until an image has had as many events as there are kinds, and returns them. They must be of those kinds.
func (in *Inbox) Await(uid string, kinds ...event.Kind) []Event {
	in.t.Helper()
	testrig.Eventually(in.t, "the events about "+uid, func() bool { return len(in.About(uid)) >= len(kinds) })
	events := in.About(uid)
	if got := Kinds(events); !slices.Equal(got, kinds) {
		in.t.Fatalf("the events about %s are %q, want %q", uid, got, kinds)
	}
	return events
}

// Kinds returns the kind of each event.
func Kinds(events []Event) []event.Kind {
	var kinds []event.Kind
	for _, e := range events {
		kinds = append(kinds, e.Kind)
	}
	return kinds
}
