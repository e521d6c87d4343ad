// Package dicomweb is a client for the DICOMweb Studies service (PS3.18 §10):
// search (QIDO-RS), retrieve (WADO-RS) and store (STOW-RS).
package dicomweb

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/suyashkumar/dicom/pkg/tag"
)

const (
	mediaDICOM = "application/dicom"
	mediaJSON  = "application/dicom+json"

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

func (c Client) do(ctx context.Context, transaction, method, path string, header http.Header, body io.Reader) (*http.Response, error) {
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
		return nil, &StatusError{transaction, response.StatusCode}
	}
	return response, nil
}

// Attributes is a data set in the DICOM JSON model (PS3.18 annex F).
type Attributes map[string]struct {
	Value []json.RawMessage
}

// Key returns the name of an attribute in a query or in [Attributes].
func Key(t tag.Tag) string { return fmt.Sprintf("%04X%04X", t.Group, t.Element) }

// Text returns the first value of a text attribute, or "".
func (a Attributes) Text(t tag.Tag) string {
	var text string
	if values := a[Key(t)].Value; len(values) > 0 && json.Unmarshal(values[0], &text) == nil {
		return strings.TrimRight(text, " \x00")
	}
	return ""
}
