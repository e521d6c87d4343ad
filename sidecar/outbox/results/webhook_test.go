package results_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/outbox"
	"example.com/akin/sidecar/outbox/results"
	"example.com/akin/sidecar/record"
)

// newWebhook returns a webhook whose endpoint has a secret in its address.
func newWebhook(t *testing.T, timeout time.Duration, endpoint http.HandlerFunc) *results.Webhook {
	server := httptest.NewServer(endpoint)
	t.Cleanup(server.Close)
	cfg := config.Default()
	cfg.Webhooks = []*config.Webhook{{Name: "engine", URL: server.URL + "/hidden", Secret: "whsec_c2VjcmV0"}}
	cfg.Webhooks[0].Timeout.Duration = timeout
	if err := cfg.Complete("."); err != nil {
		t.Fatal(err)
	}
	return results.NewWebhook(cfg.Webhooks[0], wording)
}

// send returns in a word how the sending of the delivery with an ID ends.
func send(t *testing.T, w *results.Webhook, id int64) string {
	const body = `{"specversion": "1.0", "id": "1", "source": "urn:akin", "type": "akin.instance.tagged"}`
	err := w.Send(t.Context(), &record.Delivery{ID: id, Payload: []byte(body)})
	if err == nil {
		return "sent"
	}
	if strings.Contains(err.Error(), "hidden") {
		t.Errorf("the error has the address or the answer: %v", err)
	}
	if busy, ok := errors.AsType[outbox.Busy](err); ok {
		return fmt.Sprint("busy for ", busy.For.Round(time.Minute))
	}
	if _, ok := errors.AsType[outbox.Refused](err); ok {
		return "refused"
	}
	return "outage"
}

func TestAnAnswerConcernsOneEventOrAll(t *testing.T) {
	inTenMinutes := time.Now().Add(10 * time.Minute).UTC().Format(http.TimeFormat)
	for _, c := range []struct {
		status           int
		retryAfter, want string
	}{
		{status: 202, want: "sent"},
		{status: 302, want: "outage"},
		{status: 307, want: "outage"},
		{status: 400, want: "refused"},
		{status: 401, want: "outage"},
		{status: 404, want: "outage"},
		{status: 500, want: "refused"},
		{status: 503, want: "outage"},
		{status: 503, retryAfter: "soon", want: "outage"},
		{status: 429, retryAfter: "120", want: "busy for 2m0s"},
		{status: 503, retryAfter: inTenMinutes, want: "busy for 10m0s"},
		{status: 503, retryAfter: "999999999", want: "busy for 1h0m0s"},
	} {
		webhook := newWebhook(t, 0, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/hidden" {
				t.Error("a redirect was followed")
			}
			w.Header().Set("Location", "/elsewhere")
			w.Header().Set("Retry-After", c.retryAfter)
			http.Error(w, "hidden", c.status)
		})
		if got := send(t, webhook, 1); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestServerErrorsForSeveralEventsAreAnOutage(t *testing.T) {
	webhook := newWebhook(t, 0, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(500) })
	var got []string
	for _, id := range []int64{1, 1, 1, 2, 3, 1} {
		got = append(got, send(t, webhook, id))
	}
	if strings.Join(got, " ") != "refused refused refused refused outage outage" {
		t.Errorf("got %q", got)
	}
}

func TestAnEndpointThatHangsIsAnOutage(t *testing.T) {
	webhook := newWebhook(t, 20*time.Millisecond, func(http.ResponseWriter, *http.Request) { <-t.Context().Done() })
	if got := send(t, webhook, 1); got != "outage" {
		t.Errorf("got %s", got)
	}
}
