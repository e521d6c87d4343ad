package dicomweb

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"

	"example.com/akin/dicomio"
)

// Retrieve fetches one instance by WADO-RS (PS3.18 §10.4), in the transfer syntax in which it is stored.
func (c Client) Retrieve(ctx context.Context, study, series, instance string) ([]byte, error) {
	path := "/studies/" + study + "/series/" + series + "/instances/" + instance
	// Without transfer-syntax=* a server decompresses the image first (§8.7.3.5.2).
	accept := http.Header{"Accept": {`multipart/related; type="` + mediaDICOM + `"; transfer-syntax=*`}}
	response, err := c.do(ctx, "WADO-RS", http.MethodGet, path, accept, nil)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	// Package multipart reads only 4 kB at a time, so a larger buffer saves system calls.
	body := bufio.NewReaderSize(response.Body, 256<<10)
	parts, _, err := Parts(response.Header.Get("Content-Type"), body)
	if err != nil {
		return nil, fmt.Errorf("WADO-RS answer: %w", err)
	}
	part, err := parts.NextRawPart()
	if err != nil {
		return nil, fmt.Errorf("WADO-RS answer: %w", err)
	}
	object, err := dicomio.ReadSized(part, min(response.ContentLength, dicomio.MaxObjectSize))
	if err != nil {
		return nil, fmt.Errorf("WADO-RS answer: %w", err)
	}
	_, _ = io.CopyN(io.Discard, response.Body, 4096) // reach the end, so that the connection is reused
	return object, nil
}
