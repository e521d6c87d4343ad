package akintest

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"testing"

	cloudevents "github.com/cloudevents/sdk-go/v2/event"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

// Receiver is the endpoint of a webhook. It checks each signature with the Standard Webhooks library, and answers 401
// to a wrong one. Its inbox has the events that it has answered with success.
type Receiver struct {
	Inbox
	URL, Secret string

	address  string
	verifier *standardwebhooks.Webhook
	server   *http.Server
	answer   atomic.Pointer[Answering]
}

// Answering returns the status with which a [Receiver] answers an event. It may set headers, or take its time.
type Answering func(e Event, header http.Header) int

// StartReceiver starts a receiver on loopback, for as long as the test lasts.
func StartReceiver(t testing.TB) *Receiver {
	t.Helper()
	r := &Receiver{Inbox: Inbox{t: t}, address: FreeAddress(t)}
	r.URL = "http://" + r.address + "/akin"
	r.Secret = "whsec_" + base64.StdEncoding.EncodeToString([]byte(rand.Text()))
	var err error
	r.verifier, err = standardwebhooks.NewWebhook(r.Secret)
	if err != nil {
		t.Fatal(err)
	}
	r.Start()
	t.Cleanup(r.Stop)
	return r
}

// Config returns the table that makes the receiver one of Akin's webhooks. Further keys may be appended.
func (r *Receiver) Config(name string) string {
	return fmt.Sprintf("[[webhooks]]\nname = %q\nurl = %q\nsecret = %q\n", name, r.URL, r.Secret)
}

// Start opens the port, as after [Receiver.Stop].
func (r *Receiver) Start() {
	r.t.Helper()
	listener, err := net.Listen("tcp", r.address)
	if err != nil {
		r.t.Fatal(err)
	}
	server := &http.Server{Handler: http.HandlerFunc(r.receive)}
	r.server = server
	go func() { _ = server.Serve(listener) }()
}

// Stop closes the port and every connection.
func (r *Receiver) Stop() { _ = r.server.Close() }

// AnswerWith decides the answers from now on. With nil, every event is taken.
func (r *Receiver) AnswerWith(answer Answering) { r.answer.Store(&answer) }

func (r *Receiver) receive(w http.ResponseWriter, request *http.Request) {
	body, err := io.ReadAll(request.Body)
	if err != nil {
		// The sender was killed.
		return
	}
	if r.verifier.Verify(body, request.Header) != nil {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	e, err := parseEvent(body)
	isStructured := request.Header.Get("Content-Type") == cloudevents.ApplicationCloudEventsJSON
	if err != nil || !isStructured || request.Header.Get(standardwebhooks.HeaderWebhookID) != e.ID {
		r.t.Errorf("a webhook got %v\n%s\n%v", request.Header, body, err)
	}

	status := http.StatusNoContent
	if answer := r.answer.Load(); answer != nil && *answer != nil {
		status = (*answer)(e, w.Header())
	}
	if status < http.StatusMultipleChoices {
		r.add(e)
	}
	w.WriteHeader(status)
}
