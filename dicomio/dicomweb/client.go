// Package dicomweb is a client for the DICOMweb Studies service (PS3.18 §10):
// search (QIDO-RS), retrieve (WADO-RS) and store (STOW-RS).
//
// It is written here because Akin needs only those three requests.
package dicomweb

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
)

const (
	mediaDICOM = "application/dicom"
	mediaJSON  = "application/dicom+json"

	// maxJSON is the most bytes that are read of an answer in JSON.
	maxJSON = 256 << 20
)

// Client talks to one DICOMweb service. It is safe for concurrent use, and must not be copied.
type Client struct {
	// URL is the root of the service, the part before /studies.
	URL string
	// HTTP carries the requests, with whatever credentials the service needs.
	HTTP *http.Client

	// singlePart tells that the service has refused to send an instance as multipart, and has sent it as a single part.
	singlePart atomic.Bool
}

// StatusError is an answer outside the 2xx range, or one that lists an object as failed.
// It leaves out the body, which may name a patient.
type StatusError struct {
	Transaction string
	Code        int
	// FailureReason is the code with which a STOW-RS answer explains a failure (PS3.18 table I.2-2), or 0.
	FailureReason uint16
}

func (e *StatusError) Error() string {
	message := fmt.Sprintf("%s answered %d %s", e.Transaction, e.Code, http.StatusText(e.Code))
	if e.FailureReason != 0 {
		message += fmt.Sprintf(", with the failure reason %04X", e.FailureReason)
	}
	return message
}

// HasStatus tells whether an error is a [*StatusError] with one of some HTTP statuses.
func HasStatus(err error, codes ...int) bool {
	status, ok := errors.AsType[*StatusError](err)
	return ok && slices.Contains(codes, status.Code)
}

// get sends a GET request, and turns a status outside the 2xx range into a [*StatusError].
func (c *Client) get(ctx context.Context, transaction, path, accept string) (*http.Response, error) {
	response, err := c.send(ctx, http.MethodGet, path, http.Header{"Accept": {accept}}, nil)
	if err != nil {
		return nil, err
	}
	if !succeeded(response) {
		response.Body.Close()
		return nil, &StatusError{Transaction: transaction, Code: response.StatusCode}
	}
	return response, nil
}

func (c *Client) send(
	ctx context.Context, method, path string, header http.Header, body io.Reader,
) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimRight(c.URL, "/")+path, body)
	if err != nil {
		return nil, err
	}
	request.Header = header
	response, err := c.HTTP.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		// Errors are logged, and a query may name a patient.
		failure.URL, _, _ = strings.Cut(failure.URL, "?")
	}
	return response, err
}

func succeeded(response *http.Response) bool { return response.StatusCode/100 == 2 }
