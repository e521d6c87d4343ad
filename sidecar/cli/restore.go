package cli

import (
	"os"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/backup"
)

func restoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "restore FILE",
		Short: "Unpack a backup as a new data folder",
		Long: `Restore fills the configured data folder, which must be empty or absent. The next
server reconciles with each archive at once, to catch up with what happened since.`,
		Example: "  akin restore --config akin.toml akin-2025-01-31.tar",
		Args:    cobra.ExactArgs(1),
	}
	flags := installationFlags(cmd)
	cmd.RunE = run(func(cmd *cobra.Command, args []string) error {
		cfg, err := flags.load()
		if err != nil {
			return err
		}
		if cfg.Clustered() {
			return errClusterBackup
		}
		file, err := os.Open(args[0])
		if err != nil {
			return err
		}
		defer file.Close()
		if err := backup.Restore(cmd.Context(), file, cfg.Data); err != nil {
			return err
		}
		note(cmd, "Restored into %s. Repeat any `akin forget` or `akin token revoke` that came after the backup.", cfg.Data)
		return nil
	})
	return cmd
}
