package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/api"
)

func statusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "status",
		Short:   "Show the model, and the work for each archive",
		Example: "  akin status --config akin.toml",
		Args:    cobra.NoArgs,
	}
	out := formatFlag(cmd)
	return withClient(cmd, false, func(c *client, _ []string) error {
		status, err := request[api.Status](c, "GET /status", nil, nil)
		if err != nil {
			return err
		}
		t := newTable("archive", "kind", "images", "waiting", "skipped", "failed", "reports_sent", "reports_pending")
		var remarks []string
		for _, a := range status.Archives {
			t.add(a.Name, a.Kind, a.Images, a.Waiting, a.Skipped, a.Failed, a.ReportsSent, a.ReportsDue)
			if a.Backfill != nil && !a.Backfill.Done {
				remarks = append(remarks, fmt.Sprintf("%s: backfill under way, %d listed", a.Name, a.Backfill.Listed))
			}
			for _, activity := range slices.Sorted(maps.Keys(a.Faults)) {
				remarks = append(remarks, fmt.Sprintf("%s: %s: %s", a.Name, activity, a.Faults[activity]))
			}
		}
		if *out != "table" {
			return out.print(cmd, status, t)
		}
		state := map[bool]string{true: "is serving", false: "is not running"}[status.Serving]
		fmt.Fprintf(cmd.OutOrStdout(), "Akin %s %s. Encoder: %s.\n%s\n\n", status.Version, state, cmp.Or(status.Encoder, "none"), status.Tagging)
		err = out.print(cmd, status, t)
		for _, remark := range remarks {
			fmt.Fprintln(cmd.OutOrStdout(), printable(remark, ""))
		}
		return err
	})
}
