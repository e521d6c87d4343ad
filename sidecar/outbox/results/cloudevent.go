package results

import (
	"strings"
	"time"

	cloudevents "github.com/cloudevents/sdk-go/v2/event"
	"github.com/google/uuid"

	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/outbox"
)

const (
	// mediaType is that of a CloudEvent in the structured mode.
	mediaType = cloudevents.ApplicationCloudEventsJSON
	source    = "urn:akin"
	// pingType is the type of the event with which a webhook is tried. It is no result.
	pingType = "akin.ping"
)

// encode returns a result as a CloudEvent. It gives the same bytes for every destination.
func encode(change *outbox.Change, r result) ([]byte, error) {
	e := cloudevents.New()
	// A change causes at most one event of each kind.
	e.SetID(uuid.NewSHA1(change.ID, []byte(r.kind)).String())
	e.SetType(event.ResultTypePrefix + string(r.kind))
	e.SetSource(source + ":" + r.data.Archive)
	e.SetSubject(r.data.SOPInstanceUID)
	e.SetTime(change.At)
	if err := e.SetData(cloudevents.ApplicationJSON, r.data); err != nil {
		return nil, err
	}
	return e.MarshalJSON()
}

// encodePing returns an event that is about no image.
func encodePing() ([]byte, error) {
	e := cloudevents.New()
	e.SetID(uuid.NewString())
	e.SetType(pingType)
	e.SetSource(source)
	e.SetTime(time.Now())
	if err := e.SetData(cloudevents.ApplicationJSON, struct{}{}); err != nil {
		return nil, err
	}
	return e.MarshalJSON()
}

// envelopeOf returns the ID and the kind of an encoded event.
func envelopeOf(body []byte) (id string, kind event.Kind, err error) {
	var e cloudevents.Event
	if err := e.UnmarshalJSON(body); err != nil {
		return "", "", outbox.Refused{Cause: err, Attempts: 1}
	}
	return e.ID(), event.Kind(strings.TrimPrefix(e.Type(), event.ResultTypePrefix)), nil
}
