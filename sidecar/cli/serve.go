package cli

import (
	"errors"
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
		Example: "  akin serve\n  akin serve --config akin.toml\n  akin serve --config cluster.toml --role worker",
		Args:    cobra.NoArgs,
	}
	flags := installationFlags(cmd)
	cmd.Flags().StringVar(&flags.model, "model", "", "tag with this model `file`, in place of the configured one")
	role := cmd.Flags().String("role", string(service.All), "in a cluster, this node's `share` of the work: all, api or worker")
	asJSON := cmd.Flags().Bool("log-json", false, "write the log as JSON lines, not as key=value")
	cmd.RunE = run(func(cmd *cobra.Command, _ []string) error {
		cfg, err := flags.load()
		if err != nil {
			return err
		}
		if err := service.Role(*role).Check(cfg); err != nil {
			return exit{exitUsage, err}
		}
		config.AddSpareThreads()
		var log slog.Handler = slog.NewTextHandler(cmd.ErrOrStderr(), nil)
		if *asJSON {
			log = slog.NewJSONHandler(cmd.ErrOrStderr(), nil)
		}
		s, err := service.Open(cmd.Context(), cfg, slog.New(log))
		if err != nil {
			return err
		}
		s.Role = service.Role(*role)
		return errors.Join(s.Serve(cmd.Context(), func(service.Started) {}), s.Close())
	})
	return cmd
}
