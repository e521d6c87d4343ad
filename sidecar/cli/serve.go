package cli

import (
	"errors"
	"io"
	"log/slog"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/service"
)

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the sidecar",
		Long: `Serve takes storage events from NATS, fetches and tags each radiograph, writes
reports where the configuration allows it, and answers the HTTP API.

With no file it listens on 127.0.0.1:8470 and keeps its data in akin-data. The
administrator's token is $AKIN_TOKEN, or else the file admin-token in that folder.`,
		Example: "  akin serve\n" +
			"  akin serve --config akin.toml\n" +
			"  akin serve --config cluster.toml --role worker",
		Args: cobra.NoArgs,
	}
	configuration := addConfigFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&configuration.model, "model", "", "tag with this model `file`, in place of the configured one")
	roleName := flags.String("role", string(service.All),
		"in a cluster, this node's `share` of the work: all, api or worker")
	logJSON := flags.Bool("log-json", false, "write the log as JSON lines, not as key=value")

	return withBody(cmd, func([]string) error {
		cfg, err := configuration.load()
		if err != nil {
			return err
		}
		role := service.Role(*roleName)
		err = service.CheckStart(cfg, role)
		if _, wrongRole := errors.AsType[service.RoleError](err); wrongRole {
			return asUsageError(err)
		}
		if err != nil {
			return err
		}
		config.AddSpareThreads()
		s, err := service.Open(cmd.Context(), cfg, serverLog(cmd.ErrOrStderr(), *logJSON))
		if err != nil {
			return err
		}
		// The service logs that it has started, so there is nothing more to do at that time.
		err = s.Serve(cmd.Context(), role, func(service.Started) {})
		return errors.Join(err, s.Close())
	})
}

func serverLog(w io.Writer, asJSON bool) *slog.Logger {
	if asJSON {
		return slog.New(slog.NewJSONHandler(w, nil))
	}
	return slog.New(slog.NewTextHandler(w, nil))
}
