package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"example.com/akin/dimse"
	"example.com/akin/internal/bench/rig"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/plugin/event"
)

// arrivals notes when something about each image first reached one destination.
type arrivals struct {
	name string
	// times has a time.Time for each SOP Instance UID.
	times sync.Map
	// delays has the time from the storing to the arrival, for each image of the present size.
	delays []time.Duration
}

func (a *arrivals) note(uid string) { a.times.LoadOrStore(uid, time.Now()) }

func (a *arrivals) noteEvent(body []byte) {
	var cloudEvent struct{ Data event.Result }
	if json.Unmarshal(body, &cloudEvent) == nil {
		a.note(cloudEvent.Data.SOPInstanceUID)
	}
}

// await waits for an image, and adds its delay.
func (a *arrivals) await(t testing.TB, uid string, stored time.Time) {
	testrig.Eventually(t, "the "+a.name, func() bool {
		arrived, found := a.times.Load(uid)
		if found {
			a.delays = append(a.delays, arrived.(time.Time).Sub(stored))
		}
		return found
	})
}

// destinations are a NATS subscriber, a webhook and the end of a route. They run in this process, so that they can
// note the moment of each arrival.
type destinations struct {
	onNATS, atWebhook, routed arrivals
	// settings are the tables of Akin's configuration that name them.
	settings string
	natsURL  string
}

func startDestinations(t testing.TB) *destinations {
	d := new(destinations)
	d.onNATS.name = "event on NATS"
	d.atWebhook.name = "event at a webhook"
	d.routed.name = "routed image"

	webhook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		d.atWebhook.noteEvent(body)
	}))
	t.Cleanup(webhook.Close)

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Check(t, err)
	receiver := &dimse.Server{AETitle: "AI", Store: func(_ context.Context, object *dimse.Object) error {
		_, err := io.Copy(io.Discard, object.Data)
		d.routed.note(object.SOPInstanceUID)
		return err
	}}
	go func() { _ = receiver.Serve(t.Context(), listener) }()

	natsAddress := akintest.FreeAddress(t)
	d.natsURL = "nats://bench:bench@" + natsAddress
	d.settings = fmt.Sprintf(`
		[nats]
		listen = %q
		credentials = 'bench:bench'
		[[webhooks]]
		name = 'engine'
		url = %q
		secret = 'whsec_dGhlIGtleSBvZiB0aGlzIGJlbmNobWFyaydzIHdlYmhvb2s='
		[[routes]]
		name = 'ai'
		shows = 'chest'
		url = 'dicom://%s'
		ae_title = 'AI'`, natsAddress, webhook.URL, listener.Addr())
	return d
}

// subscribe listens on Akin's NATS server, which must be running.
func (d *destinations) subscribe(t testing.TB) {
	conn, err := nats.Connect(d.natsURL)
	rig.Check(t, err)
	t.Cleanup(conn.Close)
	_, err = conn.Subscribe(event.ResultSubject("main", event.Tagged), func(m *nats.Msg) { d.onNATS.noteEvent(m.Data) })
	rig.Check(t, err)
	rig.Check(t, conn.Flush())
}

func (d *destinations) all() []*arrivals { return []*arrivals{&d.onNATS, &d.atWebhook, &d.routed} }
