package ingest_test

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	"example.com/akin/dicomio/dicomweb"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/bus"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/internal/sitetest"
)

// searchOnlyArchive answers pings and queries, but does not let Akin's account retrieve.
type searchOnlyArchive struct{ *sitetest.Archive }

func (searchOnlyArchive) Fetch(context.Context, event.Instance) ([]byte, error) {
	return nil, &dicomweb.StatusError{Transaction: "WADO-RS", Code: http.StatusForbidden}
}

func TestAnEventThatIsTriedAgainWithoutEndShowsAsAFault(t *testing.T) {
	s := sitetest.New(t)
	image := sitetest.Image{UID: "2.1"}.Radiograph()
	s.Archived(image)
	message := bus.Message{Sequence: 1, Published: time.Now()}
	stored := event.Event{Archive: sitetest.ArchiveName, Kind: event.Stored, Instance: intake.Name(image)}
	message.Subject, message.Body = stored.Marshal()
	faultAfterDelivery := func() string {
		message.Delivery++
		s.Lane.HandleEvent(t.Context(), message)
		return s.Lane.Link.Monitor.Faults()["indexing"]
	}

	s.Lane.Link.Archive = searchOnlyArchive{s.Archive}
	if fault := faultAfterDelivery(); fault != "" {
		t.Errorf("one failure shows as the fault %q", fault)
	}
	faultAfterDelivery()
	if fault := faultAfterDelivery(); !strings.Contains(fault, "403") || !strings.Contains(fault, "Remedy") {
		t.Errorf("after three failures the fault is %q", fault)
	}

	s.Lane.Link.Archive = s.Archive
	if fault := faultAfterDelivery(); fault != "" || s.Find("2.1") == nil {
		t.Errorf("once the archive gives the image, the fault is %q", fault)
	}
}
