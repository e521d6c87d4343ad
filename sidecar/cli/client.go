package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/service"
)

// client calls the API.
type client struct {
	ctx        context.Context
	url, token string
	transport  http.RoundTripper
	// local is the data folder that this process has opened, if no server has.
	local *service.Service
}

// withClient makes a command a client of the installation that its flags name.
func withClient(cmd *cobra.Command, create bool, body func(c *client, args []string) error) *cobra.Command {
	flags := installationFlags(cmd)
	server := cmd.Flags().String("server", "", "the `URL` of a server elsewhere, with the token in $AKIN_TOKEN")
	cmd.RunE = run(func(cmd *cobra.Command, args []string) error {
		if *server != "" {
			return body(&client{ctx: cmd.Context(), url: strings.TrimRight(*server, "/"), token: os.Getenv("AKIN_TOKEN"), transport: &http.Transport{}}, args)
		}
		cfg, err := flags.load()
		if err != nil {
			return err
		}
		if err := mustExist(cfg); err != nil && !create {
			return err
		}
		s, err := service.Open(cmd.Context(), cfg, warnings(cmd))
		if errors.Is(err, service.ErrInUse) {
			if address, unknown := service.FindServer(cfg.Data); unknown == nil {
				return body(&client{ctx: cmd.Context(), url: address.URL, token: address.Token, transport: address.Transport()}, args)
			}
		}
		if err != nil {
			return err
		}
		c := direct(cmd.Context(), s)
		if cfg.Clustered() { // the command stands in for an API node, and leaves the rest to the workers
			c.local, c.url = nil, cmp.Or(cfg.HTTP.PublicURL, "http://"+cfg.HTTP.Listen)
		}
		return errors.Join(body(c, args), s.Close())
	})
	return cmd
}

// direct returns a client that calls a service's handler in this process.
func direct(ctx context.Context, s *service.Service) *client {
	return &client{ctx: ctx, url: "http://akin", token: s.Gate.Local, transport: inProcess{s.Handler}, local: s}
}

type inProcess struct{ http.Handler }

func (p inProcess) RoundTrip(request *http.Request) (*http.Response, error) {
	answer := httptest.NewRecorder()
	request.Body = cmp.Or[io.ReadCloser](request.Body, http.NoBody)
	p.ServeHTTP(answer, request)
	return answer.Result(), nil
}

// request calls an operation, such as "GET /status". The content is nil, the
// bytes of a file, or a value to send as JSON. An error from the API is an [*api.Problem].
func request[Answer any](c *client, route string, query url.Values, content any) (answer Answer, err error) {
	method, path, _ := strings.Cut(route, " ")
	payload, raw := content.([]byte)
	contentType := "application/octet-stream"
	if content != nil && !raw {
		contentType = "application/json"
		if payload, err = json.Marshal(content); err != nil {
			return answer, err
		}
	}
	query = maps.Clone(query)
	maps.DeleteFunc(query, func(_ string, values []string) bool { return strings.Join(values, "") == "" })
	r, err := http.NewRequestWithContext(c.ctx, method, c.url+api.Prefix+path+"?"+query.Encode(), bytes.NewReader(payload))
	if err != nil {
		return answer, err
	}
	r.Header.Set("Authorization", "Bearer "+c.token)
	r.Header.Set("Content-Type", contentType)
	response, err := c.transport.RoundTrip(r)
	if err != nil {
		return answer, fmt.Errorf("the server at %s: %w", c.url, err)
	}
	defer response.Body.Close()
	if response.StatusCode/100 == 2 {
		return answer, json.NewDecoder(response.Body).Decode(&answer)
	}
	problem := &api.Problem{Status: response.StatusCode, Detail: c.url + " answered " + response.Status}
	_ = json.NewDecoder(response.Body).Decode(problem)
	if problem.Status == http.StatusBadRequest {
		return answer, exit{exitUsage, problem}
	}
	return answer, problem
}

// catchUp tags the stored images with the present model, which a server does by itself.
func (c *client) catchUp() (err error) {
	if c.local != nil {
		_, err = c.local.Pipeline.Refresh(c.ctx)
	}
	return err
}
