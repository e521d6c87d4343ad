package cli

import (
	"net/url"
	"strconv"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/pipeline"
)

func reconcileCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "reconcile ARCHIVE",
		Short: "Find now what an archive's events have missed",
		Long: `Reconcile removes the images that the archive no longer holds, follows corrected
and merged patients, and indexes what Akin has not heard of, without reports.
A server does the same every reconcile_every.`,
		Example: "  akin reconcile main",
		Args:    cobra.ExactArgs(1),
	}
	out := formatFlag(cmd)
	trust := cmd.Flags().Bool("trust-deletions", false, "believe the archive even if it denies holding most of the images")
	return withClient(cmd, false, func(c *client, args []string) error {
		found, err := request[pipeline.Reconciliation](c, "POST /archives/"+url.PathEscape(args[0])+"/reconciliation",
			url.Values{"trust_deletions": {strconv.FormatBool(*trust)}}, nil)
		if err != nil {
			return err
		}
		t := newTable()
		t.add("checked", found.Checked)
		t.add("removed", found.Removed)
		t.add("refetched", found.Refetched)
		t.add("found", found.Found)
		return out.print(cmd, found, t)
	})
}
