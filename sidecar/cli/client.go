package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/service"
)

// maxPageSize is the most entries that a command asks for in one page of a list.
const maxPageSize = 500

// client calls the API for the length of one command.
type client struct {
	ctx       context.Context
	url       string
	token     string
	transport http.RoundTripper
	// local is the installation if this process has opened it. It is nil if the client calls a server.
	local *service.Service
}

// close closes the installation, if this process has opened it.
func (c *client) close() error {
	if c.local == nil {
		return nil
	}
	return c.local.Close()
}

// standalone tells that no server or worker runs, so that only this command can do background work.
func (c *client) standalone() bool { return c.local != nil && !c.local.HasWorkers() }

// refreshOutdated tags the stored images with the present model. A server does that by itself.
func (c *client) refreshOutdated() error {
	if c.local == nil {
		return nil
	}
	return c.local.RefreshOutdated(c.ctx)
}

// fillFromRecords prepares for look-up the images that an earlier version stored. A server does that by itself.
func (c *client) fillFromRecords() error {
	if c.local == nil {
		return nil
	}
	return c.local.FillFromRecords(c.ctx)
}

// request calls an operation of the API, given by a route such as "GET /status", and returns its answer.
// Parameters without a value are left out. The content is nil, the bytes of a file, or a value to send as JSON.
// An error that the API answers with is an [*api.Problem].
func request[Answer any](c *client, route string, query url.Values, content any) (Answer, error) {
	var answer Answer
	body, err := c.open(route, query, content)
	if err != nil {
		return answer, err
	}
	defer body.Close()
	// The whole body is read, so that the handler is never left with a part that nobody takes.
	encoded, err := io.ReadAll(body)
	if err != nil {
		return answer, err
	}
	err = json.Unmarshal(encoded, &answer)
	return answer, err
}

// open is [request] for an answer that is read as it comes. The caller must close it.
func (c *client) open(route string, query url.Values, content any) (io.ReadCloser, error) {
	r, err := c.newRequest(route, query, content)
	if err != nil {
		return nil, err
	}
	response, err := c.transport.RoundTrip(r)
	if err != nil {
		return nil, fmt.Errorf("the server at %s: %w", c.url, err)
	}
	if response.StatusCode < http.StatusOK || response.StatusCode >= http.StatusMultipleChoices {
		defer response.Body.Close()
		return nil, c.readProblem(response)
	}
	return response.Body, nil
}

func (c *client) newRequest(route string, query url.Values, content any) (*http.Request, error) {
	body, contentType, err := encodeContent(content)
	if err != nil {
		return nil, err
	}
	method, path, _ := strings.Cut(route, " ")
	public, private := splitPrivateParameters(withoutEmptyParameters(query))
	address := c.url + api.Prefix + path + "?" + public.Encode()
	r, err := http.NewRequestWithContext(c.ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	r.Header.Set("Authorization", "Bearer "+c.token)
	r.Header.Set("Content-Type", contentType)
	if len(private) > 0 {
		r.Header.Set(api.QueryHeader, private.Encode())
	}
	return r, nil
}

// splitPrivateParameters parts the parameters that may stand in a URL from those that may name a patient.
func splitPrivateParameters(query url.Values) (public, private url.Values) {
	public = url.Values{}
	private = url.Values{}
	for name, values := range query {
		if api.IsPrivateParameter(name) {
			private[name] = values
		} else {
			public[name] = values
		}
	}
	return public, private
}

// encodeContent passes the bytes of a file on as they are, and encodes any other value as JSON.
func encodeContent(content any) (body []byte, contentType string, err error) {
	file, isFile := content.([]byte)
	if isFile || content == nil {
		return file, "application/octet-stream", nil
	}
	body, err = json.Marshal(content)
	return body, "application/json", err
}

// withoutEmptyParameters returns a query without the parameters of the flags that were not given.
func withoutEmptyParameters(query url.Values) url.Values {
	given := url.Values{}
	for name, values := range query {
		if strings.Join(values, "") != "" {
			given[name] = values
		}
	}
	return given
}

// readProblem returns the error in a response. A bad request counts as a fault of the command line.
func (c *client) readProblem(response *http.Response) error {
	// This text stands if the body is not a problem in JSON, as when a proxy answers.
	problem := &api.Problem{Status: response.StatusCode, Detail: c.url + " answered " + response.Status}
	_ = json.NewDecoder(response.Body).Decode(problem)
	if problem.PossibleKind == string(record.Cervigram) {
		problem.Detail += "; if it is a cervigram, say so with --cervigram"
	}
	if problem.Status == http.StatusBadRequest {
		return asUsageError(problem)
	}
	return problem
}

// instancePath returns the path of the image with a SOP Instance UID.
func instancePath(uid string) string { return "/instances/" + url.PathEscape(uid) }

// archivePath returns the path of the archive with a name.
func archivePath(name string) string { return "/archives/" + url.PathEscape(name) }
