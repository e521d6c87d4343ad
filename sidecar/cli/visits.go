package cli

import (
	"net/url"
	"strconv"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/api"
)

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
