package dicomweb

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
)

// unescaper undoes the escapes that RFC 3986 does not ask for, since Orthanc decodes none of them.
// It also writes a space as %20, because a plus means a space only in HTML forms.
var unescaper = strings.NewReplacer("+", "%20", "%2A", "*", "%2C", ",", "%2F", "/", "%3A", ":", "%40", "@")

// Search runs a QIDO-RS query (PS3.18 §10.6) on a resource such as "/studies"
// or "/studies/1.2.3/instances". A server may cap the number of matches.
func (c *Client) Search(ctx context.Context, resource string, query url.Values) ([]Attributes, error) {
	path := resource + "?" + unescaper.Replace(query.Encode())
	response, err := c.get(ctx, "QIDO-RS", path, mediaJSON)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusNoContent {
		return nil, nil
	}
	var matches []Attributes
	if err := json.NewDecoder(io.LimitReader(response.Body, maxJSON)).Decode(&matches); err != nil {
		return nil, fmt.Errorf("the QIDO-RS answer is not DICOM JSON: %w", err)
	}
	return matches, nil
}
