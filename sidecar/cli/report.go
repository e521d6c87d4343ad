package cli

import (
	"strconv"

	"github.com/spf13/cobra"
)

func reportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report",
		Short: "Write reports for images that were tagged in Akin only",
		Long: `Report queues a structured report for each image that has none because it was
backfilled or waited for a model. The threshold, the model's approval and
write_reports apply as for a new image. The server sends the reports.`,
		Example: "  akin report --archive main --from 2024-01-01\n" +
			"  akin report --archive main --rewrite",
		Args: cobra.NoArgs,
	}
	out := addFormatFlag(cmd)
	query := addFilterFlags(cmd)
	// A bare `akin report` must not write into the records of every archive.
	_ = cmd.MarkFlagRequired("archive")
	rewrite := cmd.Flags().Bool("rewrite", false, "also replace the reports that differ from the present model's answer")

	return withClient(cmd, failIfAbsent, func(c *client, _ []string) error {
		// Cobra lets a required flag be empty, as it is with a shell variable that is not set.
		if query.Get("archive") == "" {
			return usageErrorf("--archive must name an archive")
		}
		query.Set("rewrite", strconv.FormatBool(*rewrite))
		return requestAndPrintCount(c, out, "POST /reports", query, "reports_queued")
	})
}
