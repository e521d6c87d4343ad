package cli

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/service"
)

// ifAbsent says what a command does when the data folder holds no installation yet.
type ifAbsent int

const (
	failIfAbsent ifAbsent = iota
	createIfAbsent
)

// withClient sets what a command does as a client of the API, and returns the command.
// It adds the flags that name the installation: --server, or else --config and --data.
func withClient(cmd *cobra.Command, absent ifAbsent, body func(c *client, args []string) error) *cobra.Command {
	body = warningIfIncomplete(cmd, body)
	configuration := addConfigFlags(cmd)
	server := cmd.Flags().String("server", "", "the `URL` of a server elsewhere, with the token in $AKIN_TOKEN")
	return withBody(cmd, func(args []string) error {
		if *server != "" {
			return body(remoteClient(cmd.Context(), *server), args)
		}
		cfg, err := configuration.load()
		if err != nil {
			return err
		}
		if absent == failIfAbsent {
			if err := service.CheckExists(cfg); err != nil {
				return err
			}
		}
		c, err := connect(cmd.Context(), cfg, warningLog(cmd))
		if err != nil {
			return err
		}
		if c.local != nil && configuration.file == "" {
			err = c.local.QueueAsLastServer(cmd.Context())
		}
		if err == nil {
			err = body(c, args)
		}
		return errors.Join(err, c.close())
	})
}

// connect opens an installation in this process. If a server has its data folder open, it calls that server instead.
func connect(ctx context.Context, cfg *config.Config, log *slog.Logger) (*client, error) {
	s, openErr := service.Open(ctx, cfg, log)
	if openErr == nil {
		return inProcessClient(ctx, s), nil
	}
	if !errors.Is(openErr, service.ErrInUse) {
		return nil, openErr
	}
	address, err := service.FindServer(cfg.Data)
	if err != nil {
		// What has the folder open is another command, or a server that does not listen yet.
		return nil, openErr
	}
	return &client{ctx: ctx, url: address.URL, token: address.Token, transport: address.Transport()}, nil
}

// remoteClient returns a client of the server at a URL, with the token from the environment.
func remoteClient(ctx context.Context, serverURL string) *client {
	return &client{
		ctx:       ctx,
		url:       strings.TrimRight(serverURL, "/"),
		token:     os.Getenv("AKIN_TOKEN"),
		transport: &http.Transport{},
	}
}

// inProcessClient returns a client that calls the handlers of a service in this process, as its administrator.
func inProcessClient(ctx context.Context, s *service.Service) *client {
	return &client{ctx: ctx, url: s.URL(), token: s.LocalToken(), transport: handlerTransport{s.Handler}, local: s}
}
