package cli

import (
	"github.com/spf13/cobra"

	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/service/backup"
)

const restoredWithoutLedger = `The ledger was not found whole, so Akin cannot tell what has been erased since the backup.
Only the built-in administrator is let in. Repeat each "akin forget", "akin token revoke"
and "akin token renew" that came after the backup, and then run "akin restore confirm".
If you have the old data folder, restore again with --ledger instead.`

func restoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "restore FILE",
		Short: "Unpack a backup as a new data folder",
		Long: `Restore fills the configured data folder, which must be absent, or hold nothing but
the file "ledger". The next server reconciles with each archive at once, to catch
up with what happened since.

The ledger tells which patients were forgotten and which tokens ended after the
backup, and they are erased again. Restore looks for it in the data folder, in the
folder that was backed up, and at --ledger. Without it, only the built-in
administrator is let in until "akin restore confirm".`,
		Example: "  akin restore --config akin.toml akin-2025-01-31.tar\n" +
			"  akin restore --ledger akin-data.old/ledger akin-2025-01-31.tar",
		Args: cobra.ExactArgs(1),
	}
	cmd.AddCommand(confirmRestoreCommand())
	configuration := addConfigFlags(cmd)
	ledgerPath := cmd.Flags().String("ledger", "", "the ledger `file` of the installation that was backed up")
	return withBody(cmd, func(args []string) error {
		cfg, err := configuration.load()
		if err != nil {
			return err
		}
		source := backup.Source{Backup: args[0], Ledger: *ledgerPath}
		restored, err := backup.Restore(cmd.Context(), cfg, source, warningLog(cmd))
		if err != nil {
			return err
		}
		notef(cmd, "Restored into %s.", cfg.Data)
		if restored.Unconfirmed {
			notef(cmd, restoredWithoutLedger)
		} else {
			notef(cmd, "By the ledger, forgotten patients stay forgotten and revoked tokens stay revoked.")
		}
		return nil
	})
}

func confirmRestoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "confirm",
		Short: "Let everyone in again after a restore that lacked the ledger",
		Long: `Confirm states that you have repeated each "akin forget", "akin token revoke" and
"akin token renew" that came after the backup.`,
		Example: "  akin restore confirm --config akin.toml",
		Args:    cobra.NoArgs,
	}
	return withClient(cmd, failIfAbsent, func(c *client, _ []string) error {
		if _, err := request[api.State](c, "POST /restore/confirmation", nil, nil); err != nil {
			return err
		}
		notef(cmd, "Tokens and logins are accepted.")
		return nil
	})
}
