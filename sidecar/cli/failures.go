package cli

import (
	"strconv"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/api"
)

func failuresCommand() *cobra.Command {
	return group("failures", "See and retry what could not be indexed or reported", failuresList(), failuresRetry())
}

func failuresList() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the failures with their causes, newest first",
		Example: "  akin failures list\n  akin failures list --skipped",
		Args:    cobra.NoArgs,
	}
	out, query := formatFlag(cmd), archiveFlag(cmd)
	skipped := cmd.Flags().Bool("skipped", false, "list instead the sound objects that are not for Akin")
	limit := cmd.Flags().Int("limit", 100, "how many")
	return withClient(cmd, false, func(c *client, _ []string) error {
		query.Set("skipped", strconv.FormatBool(*skipped))
		query.Set("limit", strconv.Itoa(*limit))
		list, err := request[api.Failures](c, "GET /failures", query, nil)
		if err != nil {
			return err
		}
		t := newTable("at", "archive", "stage", "subject", "cause")
		for _, f := range list.Failures {
			t.add(f.At, f.Archive, f.Stage, f.Subject, f.Cause)
		}
		return out.print(cmd, list, t)
	})
}

func failuresRetry() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "retry [UID]",
		Short:   "Try one failure again, or all",
		Example: "  akin failures retry --archive main",
		Args:    cobra.MaximumNArgs(1),
	}
	out, query := formatFlag(cmd), archiveFlag(cmd)
	return withClient(cmd, false, func(c *client, args []string) error {
		query["subject"] = args
		tried, err := request[api.Count](c, "POST /failures/retry", query, nil)
		if err != nil {
			return err
		}
		t := newTable()
		t.add("tried_again", tried.Count)
		return out.print(cmd, t.object(), t)
	})
}
