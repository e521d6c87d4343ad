package akintest

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"example.com/akin/internal/testrig"
	"example.com/akin/sidecar/api"
)

// Answer is an HTTP response.
type Answer struct {
	Status int
	Header http.Header
	Body   []byte
}

// As makes a request, such as "GET /healthz", with a token. Header names and values alternate in header.
func (a *Akin) As(token, route string, body []byte, header ...string) Answer {
	a.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequest(method, a.URL+path, bytes.NewReader(body))
	if err != nil {
		a.t.Fatal(err)
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	if json.Valid(body) {
		request.Header.Set("Content-Type", "application/json")
	}
	for pair := range slices.Chunk(header, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		a.t.Fatal(err)
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err != nil {
		a.t.Fatal(err)
	}
	return Answer{Status: response.StatusCode, Header: response.Header, Body: content}
}

// Try calls an operation below /api/v1, such as "GET /status", as the administrator.
func (a *Akin) Try(route string, body []byte, header ...string) Answer {
	a.t.Helper()
	return a.As(a.Token, strings.Replace(route, " ", " "+api.Prefix, 1), body, header...)
}

// Call is [Akin.Try] for an operation that must succeed.
func Call[T any](a *Akin, route string, body []byte) T {
	a.t.Helper()
	answer := a.Try(route, body)
	if answer.Status != http.StatusOK {
		a.t.Fatalf("%s: %d %s", route, answer.Status, answer.Body)
	}
	return Decode[T](a.t, answer.Body)
}

// Status returns the state of the installation.
func (a *Akin) Status() api.Status {
	a.t.Helper()
	return Call[api.Status](a, "GET /status", nil)
}

// Record waits until an instance is indexed, and returns its record.
func (a *Akin) Record(uid string) api.Record {
	a.t.Helper()
	route := "GET /instances/" + uid
	testrig.Eventually(a.t, uid+" to be indexed", func() bool { return a.Try(route, nil).Status == http.StatusOK })
	return Call[api.Record](a, route, nil)
}

// Await waits until the state of an archive is as wanted, and returns it.
func (a *Akin) Await(archive, what string, wanted func(api.ArchiveStatus) bool) (found api.ArchiveStatus) {
	a.t.Helper()
	testrig.Eventually(a.t, what, func() bool {
		for _, status := range a.Status().Archives {
			if status.Name == archive {
				found = status
				return wanted(status)
			}
		}
		return false
	})
	return found
}

// Settle waits until an archive has so many images, and no event or report is waiting.
func (a *Akin) Settle(archive string, images int) api.ArchiveStatus {
	a.t.Helper()
	return a.Await(archive, "the queues to drain", func(s api.ArchiveStatus) bool {
		backfilled := s.Backfill == nil || s.Backfill.Done
		return s.Images == images && s.Waiting == 0 && s.ReportsDue == 0 && backfilled
	})
}

// JSON returns a value as a request's body.
func JSON(t testing.TB, value any) []byte {
	t.Helper()
	content, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// AwaitDestination waits until the state of a destination, such as "webhook/engine", is as wanted, and returns it.
func (a *Akin) AwaitDestination(name string, wanted func(api.DestinationStatus) bool) (found api.DestinationStatus) {
	a.t.Helper()
	testrig.Eventually(a.t, "the queue of "+name, func() bool {
		for _, status := range a.Status().Destinations {
			if status.Name == name {
				found = status
				return wanted(status)
			}
		}
		return false
	})
	return found
}
