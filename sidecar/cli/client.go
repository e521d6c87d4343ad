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
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/service"
)

// installation is the flags that name a data folder.
type installation struct {
	config, data, model string
}

func installationFlags(cmd *cobra.Command) *installation {
	i := new(installation)
	cmd.Flags().StringVar(&i.config, "config", os.Getenv("AKIN_CONFIG"), "the configuration `file` (default $AKIN_CONFIG)")
	cmd.Flags().StringVar(&i.data, "data", "", "the data `folder`, in place of the configured one (default akin-data)")
	return i
}

func (i *installation) load() (cfg *config.Config, err error) {
	if i.config != "" {
		cfg, err = config.Load(i.config)
	} else {
		cfg = config.Default()
		err = cfg.Complete(".")
	}
	if err != nil {
		return nil, err
	}
	cfg.SetData(cmp.Or(i.data, cfg.Data))
	cfg.Model = cmp.Or(i.model, cfg.Model)
	return cfg, nil
}

func mustExist(cfg *config.Config) error {
	if !cfg.Clustered() && !service.Exists(cfg.Data) {
		return fmt.Errorf("%s holds no catalogue; name one with --config or --data, or start one with `akin import` or `akin serve`", cfg.Data)
	}
	return nil
}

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

// queryFlags adds string flags that become the query parameters of the same names.
func queryFlags(cmd *cobra.Command, query url.Values, names ...string) {
	for _, name := range names {
		query[name] = []string{""}
		cmd.Flags().StringVar(&query[name][0], name, "", map[string]string{
			"code":     "only codes with this IRMA `prefix`, such as 1121-12 or '*-*-5'",
			"modality": "only these `modalities`, such as CR,DX",
			"from":     "only studies from this `date`, YYYY-MM-DD",
			"to":       "only studies up to this `date`",
			"archive":  "only the archive with this `name`",
		}[name])
	}
}

// filterFlags adds the flags that narrow a list or a search.
func filterFlags(cmd *cobra.Command) url.Values {
	query := url.Values{}
	queryFlags(cmd, query, "code", "modality", "from", "to", "archive")
	return query
}

// archiveFlag adds --archive alone.
func archiveFlag(cmd *cobra.Command) url.Values {
	query := url.Values{}
	queryFlags(cmd, query, "archive")
	return query
}
