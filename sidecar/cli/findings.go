package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/ingest/intake"
)

func findingsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "findings CSV",
		Short: "Add histology, HPV results and Swede scores to cervigrams",
		Long: `Findings reads a table whose rows name a case by sop_instance_uid, by
study_instance_uid, or by the imported file, and give any of histology, hpv,
swede_score, note and stage. Findings go to all photographs of the examination.
An empty cell changes nothing, and neither does a table with a faulty cell.`,
		Example: "  akin findings results.csv",
		Args:    cobra.ExactArgs(1),
	}
	out := addFormatFlag(cmd)
	query := addArchiveFlag(cmd)
	return withClient(cmd, failIfAbsent, func(c *client, args []string) error {
		path := args[0]
		data, err := intake.ReadFile(path)
		if err != nil {
			return fileError(path, err)
		}
		rows, err := request[[]api.RowOutcome](c, "POST /findings", query, data)
		if err != nil {
			return fileError(path, err)
		}

		t := newTable("images", "histology", "hpv", "swede_score", "stage", "note")
		unused := 0
		for _, row := range rows {
			t.add(row.Images, row.Histology, row.HPV, swedeScore(row.Findings), row.Stage, row.Note)
			if row.Error != "" {
				notef(cmd, "akin: line %d: %s", row.Line, row.Error)
				unused++
			}
		}
		if unused == len(rows) {
			return fmt.Errorf("%s: no row could be used", path)
		}
		if err := out.print(rows, t); err != nil {
			return err
		}
		if unused > 0 {
			return partialErrorf("%d of %d rows were not used", unused, len(rows))
		}
		return nil
	})
}
