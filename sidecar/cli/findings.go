package cli

import (
	"fmt"
	"net/url"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/ingest/intake"
)

func findingsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "findings [CSV]",
		Short: "Add findings from a table, or list those in use",
		Long: `Findings reads a table whose rows name an image by sop_instance_uid, uid or the
imported file, or a study by study_instance_uid or accession_number. Every
further column is kept as a finding of that name, but for identifiers such as
patient_id. For a cervigram, histology, hpv, swede_score and note go to the whole
examination, and stage to the photograph. To give imported pictures their
patients, use akin import --table.

A column is free text, which filters cannot compare, if its heading ends in a word
such as note, comment, report or date, or if its cells are long or mostly differ.
A heading such as "room id (category)" states the type.

An empty cell changes nothing, and neither does a table with a faulty cell. A cell
with (none) removes a finding. A cell with the value that a table gave last time
does not undo a person's edit. Without a table, it lists the findings in use.`,
		Example: "  akin findings results.csv\n" +
			"  akin list --finding 'grade>=2'",
		Args: cobra.MaximumNArgs(1),
	}
	out := addFormatFlag(cmd)
	query := addArchiveFlag(cmd)
	return withClient(cmd, failIfAbsent, func(c *client, args []string) error {
		if len(args) == 0 {
			uses, err := request[api.FindingUses](c, "GET /findings", query, nil)
			if err != nil {
				return err
			}
			return out.print(uses, findingUsesTable(uses))
		}

		path := args[0]
		rows, err := sendTable(c, path, query)
		if err != nil {
			return fileError(path, err)
		}
		unused := noteUnusedRows(cmd, rows)
		if unused == len(rows) {
			return fmt.Errorf("%s: no row could be used", path)
		}
		if err := out.print(rows, rowsTable(rows)); err != nil {
			return err
		}
		noteColumns(cmd, rows[0].Columns)
		if unused > 0 {
			return partialErrorf("%d of %d rows were not used", unused, len(rows))
		}
		return nil
	})
}

func sendTable(c *client, path string, query url.Values) ([]api.RowOutcome, error) {
	data, err := intake.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if err := c.fillFromRecords(); err != nil {
		return nil, err
	}
	return request[[]api.RowOutcome](c, "POST /findings", query, data)
}
