package cli

import (
	"net/url"
	"strconv"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/api"
)

func reconcileCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "reconcile ARCHIVE",
		Short: "Find now what an archive's events have missed",
		Long: `Reconcile removes the images that the archive no longer holds, follows corrected
and merged patients, and indexes what Akin has not heard of, without reports.
A server does the same every reconcile_every. It fails if the archive leaves
any query about an image unanswered.`,
		Example: "  akin reconcile main",
		Args:    cobra.ExactArgs(1),
	}
	out := addFormatFlag(cmd)
	trustDeletions := cmd.Flags().Bool("trust-deletions", false,
		"believe the archive even if it denies holding most of the images")
	return withClient(cmd, failIfAbsent, func(c *client, args []string) error {
		query := url.Values{}
		query.Set("trust_deletions", strconv.FormatBool(*trustDeletions))
		result, err := request[api.Reconciliation](c, "POST "+archivePath(args[0])+"/reconciliation", query, nil)
		if err != nil {
			return err
		}
		t := newNameValueTable()
		t.add("checked", result.Checked)
		t.add("removed", result.Removed)
		t.add("refetched", result.Refetched)
		t.add("found", result.Found)
		return out.print(result, t)
	})
}
