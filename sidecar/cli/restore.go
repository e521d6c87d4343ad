package cli

import (
	"github.com/spf13/cobra"

	"example.com/akin/sidecar/service/backup"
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
	configuration := addConfigFlags(cmd)
	return withBody(cmd, func(args []string) error {
		cfg, err := configuration.load()
		if err != nil {
			return err
		}
		if err := backup.Restore(cmd.Context(), cfg, args[0]); err != nil {
			return err
		}
		notef(
			cmd,
			"Restored into %s. Repeat any `akin forget` or `akin token revoke` that came after the backup.",
			cfg.Data,
		)
		return nil
	})
}
