package cli

import (
	"strconv"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/api"
)

func priorsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "priors UID",
		Short: "List a patient's earlier radiographs of the same body part",
		Long: `Priors lists the same patient's earlier radiographs whose tag has the same body
part, best first: the same side, then the same view, then the latest.`,
		Example: "  akin priors 1.2.840.113619.2.55.3",
		Args:    cobra.ExactArgs(1),
	}
	out := addFormatFlag(cmd)
	query := addArchiveFlag(cmd)
	limit := cmd.Flags().Int("limit", maxPageSize, "the most priors to list")
	return withClient(cmd, failIfAbsent, func(c *client, args []string) error {
		query.Set("limit", strconv.Itoa(*limit))
		found, err := request[api.Priors](c, "GET "+instancePath(args[0])+"/priors", query, nil)
		if err != nil {
			return err
		}
		t := newTable("study_date", "sop_instance_uid", "archive", "meaning", "side", "view", "earlier")
		for _, p := range found.Priors {
			t.add(p.StudyDate, p.SOPInstanceUID, p.Archive, p.Meaning, p.Side, p.View, p.Earlier)
		}
		return out.print(found, t)
	})
}
