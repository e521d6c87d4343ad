package results

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/internal/background"
	"example.com/akin/sidecar/internal/version"
	"example.com/akin/sidecar/outbox"
	"example.com/akin/sidecar/record"
)

const (
	// An event that is answered with a client error gets its attempts within about 7 seconds.
	clientErrorAttempts = 4
	// One that is answered with a server error gets them within about an hour.
	serverErrorAttempts = 20
	// serverErrorsOfOutage is how many events in a row must get a server error to show that it is not about one of them.
	serverErrorsOfOutage = 3
	// longestAnswer is how much of an answer is read, so that the connection can be used again.
	longestAnswer = 64 << 10
)

// Webhook is the destination that posts results to an HTTP endpoint, signed as Standard Webhooks says.
type Webhook struct {
	subscriber
	cfg    *config.Webhook
	client *http.Client
	// serverErrors has the IDs of the deliveries that got a server error since the endpoint last gave another answer.
	serverErrors map[int64]bool
}

// NewWebhook returns a configured webhook, without contacting it.
func NewWebhook(cfg *config.Webhook, wording Wording) *Webhook {
	subscription := Subscription{Destination: "webhook/" + cfg.Name, Events: cfg.Events, Archives: cfg.Archives}
	return &Webhook{
		subscriber:   subscriber{subscription: subscription, wording: wording},
		cfg:          cfg,
		client:       cfg.HTTPClient(cfg.Timeout.Duration),
		serverErrors: map[int64]bool{},
	}
}

// StatusError is an answer of a webhook that is no success. It leaves out the body, which may repeat the event.
type StatusError struct {
	Code int
	// retryAfter is 0 if the answer does not say how long to wait.
	retryAfter time.Duration
}

func (e StatusError) Error() string {
	return fmt.Sprintf("the webhook answered %d %s", e.Code, http.StatusText(e.Code))
}

// Send implements [outbox.Destination].
func (w *Webhook) Send(ctx context.Context, d *record.Delivery) error {
	err := w.post(ctx, d.Payload)
	answer, refused := errors.AsType[StatusError](err)
	switch {
	case err == nil:
		clear(w.serverErrors)
		return nil
	case !refused:
		return err
	case answer.retryAfter > 0:
		return outbox.Busy{Cause: err, For: answer.retryAfter}
	case concernsEveryEvent(answer.Code):
		return err
	case answer.Code < http.StatusInternalServerError:
		clear(w.serverErrors)
		return outbox.Refused{Cause: err, Attempts: clientErrorAttempts}
	}

	if len(w.serverErrors) < serverErrorsOfOutage {
		w.serverErrors[d.ID] = true
	}
	if len(w.serverErrors) == serverErrorsOfOutage {
		return err
	}
	return outbox.Refused{Cause: err, Attempts: serverErrorAttempts}
}

// concernsEveryEvent tells that a status is about the address, the secret or the health of an endpoint.
func concernsEveryEvent(status int) bool {
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusMethodNotAllowed,
		http.StatusRequestTimeout, http.StatusGone, http.StatusUnsupportedMediaType, http.StatusTooManyRequests,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	}
	// What is left below 400 is a redirect, which Akin does not follow.
	return status < http.StatusBadRequest
}

// Ping posts a signed event of the type akin.ping, which is about no image.
func (w *Webhook) Ping(ctx context.Context) error {
	defer w.client.CloseIdleConnections()
	body, err := encodePing()
	if err != nil {
		return err
	}
	return w.post(ctx, body)
}

func (w *Webhook) post(ctx context.Context, body []byte) error {
	request, err := w.signedRequest(ctx, body)
	if err != nil {
		return err
	}
	response, err := w.client.Do(request)
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		// The address stays out of logs and status, since its path or query may be a secret of the receiver.
		return fmt.Errorf("the webhook does not answer: %w", withURL.Err)
	}
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, longestAnswer)

	if response.StatusCode >= http.StatusOK && response.StatusCode < http.StatusMultipleChoices {
		return nil
	}
	return StatusError{Code: response.StatusCode, retryAfter: background.RetryAfter(response.Header)}
}

// signedRequest signs with the present time, since a receiver refuses an old signature.
func (w *Webhook) signedRequest(ctx context.Context, body []byte) (*http.Request, error) {
	id, _, err := envelopeOf(body)
	if err != nil {
		return nil, err
	}
	now := time.Now()
	signature, err := w.cfg.Sign(id, now, body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.cfg.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", mediaType)
	request.Header.Set("User-Agent", "Akin/"+version.String())
	request.Header.Set(standardwebhooks.HeaderWebhookID, id)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	// This is not sent. It lets net/http repeat the request if the receiver has closed an idle connection.
	request.Header["Idempotency-Key"] = nil
	return request, nil
}
