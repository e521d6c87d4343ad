// Package dicomweb is a client for the DICOMweb Studies service (PS3.18 §10):
// search (QIDO-RS), retrieve (WADO-RS) and store (STOW-RS).
package dicomweb

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
)

const (
	mediaDICOM = "application/dicom"
	mediaJSON  = "application/dicom+json"

	// maxJSON is the most bytes that are read of an answer in JSON.
	maxJSON = 256 << 20
)

// Client talks to one DICOMweb service.
type Client struct {
	// URL is the root of the service, the part before /studies.
	URL string
	// HTTP carries the requests, with whatever credentials the service needs.
	HTTP *http.Client
}

// StatusError is an answer outside the 2xx range. It leaves out the body, which may name a patient.
type StatusError struct {
	Transaction string
	Code        int
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("%s answered %d %s", e.Transaction, e.Code, http.StatusText(e.Code))
}

// do sends a request, and turns a status outside the 2xx range into a [*StatusError].
func (c Client) do(
	ctx context.Context, transaction, method, path string, header http.Header, body io.Reader,
) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimRight(c.URL, "/")+path, body)
	if err != nil {
		return nil, err
	}
	request.Header = header
	response, err := c.HTTP.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode/100 != 2 {
		response.Body.Close()
		return nil, &StatusError{Transaction: transaction, Code: response.StatusCode}
	}
	return response, nil
}
