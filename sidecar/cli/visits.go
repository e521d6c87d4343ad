package cli

import (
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
	out := addFormatFlag(cmd)
	query := addArchiveFlag(cmd)
	later := cmd.Flags().Bool("later", false, "also list the later ones")
	return withClient(cmd, failIfAbsent, func(c *client, args []string) error {
		query.Set("later", strconv.FormatBool(*later))
		found, err := request[api.Visits](c, "GET "+instancePath(args[0])+"/visits", query, nil)
		if err != nil {
			return err
		}
		t := newTable("study_date", "sop_instance_uid", "stage", "regions", "histology", "hpv", "swede_score")
		for _, visit := range found.Visits {
			for _, img := range visit.Images {
				details := img.Cervigram
				findings := details.Findings
				t.add(visit.StudyDate, img.SOPInstanceUID, details.Stage, describeMarkings(details.Markings),
					findings.Histology, findings.HPV, swedeScore(findings))
			}
		}
		return out.print(found, t)
	})
}
