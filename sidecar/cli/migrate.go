package cli

import (
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/service"
)

func migrateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "migrate --config CLUSTER.toml --from FOLDER",
		Short: "Move a data folder into an empty cluster",
		Long: `Migrate copies a stopped installation into the PostgreSQL database and the NATS
servers that the configuration names: its catalogue, working copies, models, pushed
objects and waiting events. The folder stays as it is. Start the nodes afterwards,
with the archives under the names that they had, and never the old server again.`,
		Example: "  akin migrate --config cluster.toml --from /var/lib/akin",
		Args:    cobra.NoArgs,
	}
	configuration := addConfigFlags(cmd)
	out := addFormatFlag(cmd)
	from := cmd.Flags().String("from", "", "the data `folder` to move")
	_ = cmd.MarkFlagRequired("from")
	return withBody(cmd, func([]string) error {
		cfg, err := configuration.load()
		if err != nil {
			return err
		}
		moved, err := service.Migrate(cmd.Context(), cfg, *from, warningLog(cmd))
		if err != nil {
			return err
		}
		t := newNameValueTable()
		for _, tableName := range slices.Sorted(maps.Keys(moved.Rows)) {
			t.add("table "+tableName, moved.Rows[tableName])
		}
		t.add("working copies and models", moved.Blobs)
		t.add("pushed objects", moved.Spool)
		t.add("waiting events", moved.Events)
		return out.print(moved, t)
	})
}
