package cli

import (
	"cmp"
	"fmt"
	"net/url"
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

func visitsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "visits UID",
		Short:   "List the cervigrams of a patient's earlier visits",
		Example: "  akin visits 1.2.840.113619.2.55.3",
		Args:    cobra.ExactArgs(1),
	}
	out, query := formatFlag(cmd), archiveFlag(cmd)
	later := cmd.Flags().Bool("later", false, "also list the later ones")
	return withClient(cmd, false, func(c *client, args []string) error {
		query.Set("later", strconv.FormatBool(*later))
		found, err := request[api.Visits](c, "GET /instances/"+url.PathEscape(args[0])+"/visits", query, nil)
		if err != nil {
			return err
		}
		t := newTable("study_date", "sop_instance_uid", "stage", "regions", "histology", "hpv", "swede_score")
		for _, visit := range found.Visits {
			for _, r := range visit.Images {
				f := r.Cervigram.Findings
				t.add(visit.StudyDate, r.SOPInstanceUID, r.Cervigram.Stage, marked(r.Cervigram.Markings...), f.Histology, f.HPV, swede(f))
			}
		}
		return out.print(cmd, found, t)
	})
}
