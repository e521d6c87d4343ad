package cli

import (
	"github.com/spf13/cobra"

	"example.com/akin/sidecar/service/backup"
)

func backupCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy the data folder into one file, even while a server runs",
		Long: `Backup writes a tar file with a consistent copy of the catalogue, the working
copies, the models and the objects that were pushed to Akin. It holds patient data.`,
		Example: "  akin backup --config akin.toml akin-2025-01-31.tar",
		Args:    cobra.ExactArgs(1),
	}
	configuration := addConfigFlags(cmd)
	out := addFormatFlag(cmd)
	return withBody(cmd, func(args []string) error {
		cfg, err := configuration.load()
		if err != nil {
			return err
		}
		summary, err := backup.Create(cmd.Context(), cfg, args[0])
		if err != nil {
			return err
		}
		t := newNameValueTable()
		t.add("images", summary.Images)
		t.add("bytes", summary.Bytes)
		return out.print(summary, t)
	})
}
