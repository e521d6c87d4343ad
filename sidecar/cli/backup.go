package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/service/backup"
)

func backupCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy the data folder into one file, even while a server runs",
		Long: `Backup writes a tar file with a consistent copy of the catalogue, the working
copies, the models and the objects that were pushed to Akin. It holds patient data.

An image whose working copy is damaged is named, and is backed up without that
copy. The exit code is then 3.`,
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
		if err := out.print(summary, t); err != nil {
			return err
		}
		for _, missing := range summary.MissingCopies {
			fmt.Fprintf(cmd.ErrOrStderr(), "%s in %s: %s\n", missing.SOPInstanceUID, missing.Archive, missing.Cause)
		}
		if lacking := len(summary.MissingCopies); lacking > 0 {
			return partialErrorf("the backup has every record, but lacks %d of the working copies", lacking)
		}
		return nil
	})
}
