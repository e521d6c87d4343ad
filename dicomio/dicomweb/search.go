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

// Search runs a QIDO-RS query (PS3.18 §10.6) on a resource such as "/studies"
// or "/studies/1.2.3/instances". A server may cap the number of matches.
func (c Client) Search(ctx context.Context, resource string, query url.Values) ([]Attributes, error) {
	encoded := strings.ReplaceAll(query.Encode(), "+", "%20") // only forms take a plus for a space
	response, err := c.do(ctx, "QIDO-RS", http.MethodGet, resource+"?"+encoded, http.Header{"Accept": {mediaJSON}}, nil)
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
