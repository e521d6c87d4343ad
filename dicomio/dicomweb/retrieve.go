package dicomweb

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"mime"
	"net/http"

	"example.com/akin/dicomio"
)

// These are the two ways to ask for an instance.
// Without transfer-syntax=* a server decompresses the image first (PS3.18 §8.7.3.5.2).
const (
	acceptMultipart  = `multipart/related; type="` + mediaDICOM + `"; transfer-syntax=*`
	acceptSinglePart = mediaDICOM + "; transfer-syntax=*"
)

// Retrieve fetches one instance by WADO-RS (PS3.18 §10.4), in the transfer syntax in which it is stored.
// The answer may be multipart or a single part.
func (c *Client) Retrieve(ctx context.Context, study, series, instance string) ([]byte, error) {
	response, err := c.getInstance(ctx, "/studies/"+study+"/series/"+series+"/instances/"+instance)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	part, err := firstPart(response)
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

// getInstance asks for a multipart answer, which most servers give. If that is refused, it asks for a single part.
func (c *Client) getInstance(ctx context.Context, path string) (*http.Response, error) {
	if c.singlePart.Load() {
		return c.get(ctx, "WADO-RS", path, acceptSinglePart)
	}
	response, refusal := c.get(ctx, "WADO-RS", path, acceptMultipart)
	if !refusesMediaType(refusal) {
		return response, refusal
	}
	response, err := c.get(ctx, "WADO-RS", path, acceptSinglePart)
	if refusesMediaType(err) {
		return nil, refusal
	}
	if err == nil {
		c.singlePart.Store(true)
	}
	return response, err
}

// refusesMediaType tells whether an answer may mean that the server does not offer the media type that was asked for.
func refusesMediaType(err error) bool {
	return HasStatus(err, http.StatusNotAcceptable, http.StatusBadRequest, http.StatusUnsupportedMediaType)
}

// firstPart returns the object in a WADO-RS answer.
func firstPart(response *http.Response) (io.Reader, error) {
	contentType := response.Header.Get("Content-Type")
	// A malformed parameter gives an error, but also the media type.
	media, _, _ := mime.ParseMediaType(contentType)
	if media == mediaDICOM || media == "application/octet-stream" {
		return response.Body, nil
	}
	// Package multipart reads only 4 kB at a time, so a larger buffer saves system calls.
	body := bufio.NewReaderSize(response.Body, 256<<10)
	parts, _, err := Parts(contentType, body)
	if err != nil {
		return nil, err
	}
	return parts.NextRawPart()
}
