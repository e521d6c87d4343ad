package cli

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/findings"
	"example.com/akin/sidecar/intake"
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
	out, query := formatFlag(cmd), archiveFlag(cmd)
	return withClient(cmd, false, func(c *client, args []string) error {
		var rows []api.RowOutcome
		data, err := intake.ReadFile(args[0])
		if err == nil {
			rows, err = request[[]api.RowOutcome](c, "POST /findings", query, data)
		}
		if err != nil {
			return about(args[0], err)
		}
		t, unused := newTable("images", "histology", "hpv", "swede_score", "stage", "note"), 0
		for _, r := range rows {
			if t.add(r.Images, r.Histology, r.HPV, swede(r.Findings), r.Stage, r.Note); r.Error != "" {
				note(cmd, "akin: line %d: %s", r.Line, r.Error)
				unused++
			}
		}
		if unused == len(rows) {
			return fmt.Errorf("%s: no row could be used", args[0])
		}
		if unused > 0 {
			err = exit{exitPartial, fmt.Errorf("%d of %d rows were not used", unused, len(rows))}
		}
		return cmp.Or(out.print(cmd, rows, t), err)
	})
}

func swede(f findings.Findings) string {
	if f.Swede == nil {
		return ""
	}
	return strconv.Itoa(*f.Swede)
}
