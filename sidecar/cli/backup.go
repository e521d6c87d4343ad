package cli

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/backup"
	"example.com/akin/sidecar/blob"
	"example.com/akin/sidecar/service"
)

var errClusterBackup = errors.New("a cluster keeps nothing in its data folder; use pg_dump and pg_restore for its database, " +
	"and `nats stream backup` and `restore` for the streams OBJ_akin-blobs and OBJ_akin-spool, as docs/cluster.md describes")

func backupCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy the data folder into one file, even while a server runs",
		Long: `Backup writes a tar file with a consistent copy of the catalogue, the working
copies, the models and the objects that were pushed to Akin. It holds patient data.`,
		Example: "  akin backup --config akin.toml akin-2025-01-31.tar",
		Args:    cobra.ExactArgs(1),
	}
	flags, out := installationFlags(cmd), formatFlag(cmd)
	cmd.RunE = run(func(cmd *cobra.Command, args []string) error {
		cfg, err := flags.load()
		if err != nil {
			return err
		}
		if cfg.Clustered() {
			return errClusterBackup
		}
		if err := mustExist(cfg); err != nil {
			return err
		}
		if _, err := os.Lstat(args[0]); err == nil {
			return fmt.Errorf("%s exists, and is left alone", args[0])
		}
		var summary backup.Summary
		content, sink := io.Pipe()
		defer content.Close()
		go func() {
			var err error
			summary, err = backup.Write(cmd.Context(), cfg.Data, service.Transient, sink)
			sink.CloseWithError(err)
		}()
		if err := blob.WriteFrom(args[0], content, 0o600); err != nil {
			return err
		}
		t := newTable()
		t.add("images", summary.Images)
		t.add("bytes", summary.Bytes)
		return out.print(cmd, summary, t)
	})
	return cmd
}
