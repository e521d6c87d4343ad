package cli

import (
	"net/url"
	"strconv"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/api"
)

func failuresCommand() *cobra.Command {
	return parentCommand("failures", "See and retry what could not be indexed, reported or delivered",
		failuresListCommand(),
		failuresRetryCommand(),
		failuresDiscardCommand(),
	)
}

func failuresListCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the failures with their causes, newest first",
		Example: "  akin failures list\n" +
			"  akin failures list --skipped",
		Args: cobra.NoArgs,
	}
	out := addFormatFlag(cmd)
	query := addArchiveFlag(cmd)
	skipped := cmd.Flags().Bool("skipped", false, "list instead the sound objects that are not for Akin")
	limit := cmd.Flags().Int("limit", 100, "how many")
	return withClient(cmd, failIfAbsent, func(c *client, _ []string) error {
		query.Set("skipped", strconv.FormatBool(*skipped))
		query.Set("limit", strconv.Itoa(*limit))
		list, err := request[api.Failures](c, "GET /failures", query, nil)
		if err != nil {
			return err
		}
		t := newTable("at", "archive", "stage", "subject", "cause", "destination")
		for _, failure := range list.Failures {
			t.add(failure.At, failure.Archive, failure.Stage, failure.Subject, failure.Cause, failure.Destination)
		}
		return out.print(list, t)
	})
}

func failuresRetryCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "retry [UID]",
		Short:   "Try one failure again, or all",
		Example: "  akin failures retry --archive main",
		Args:    cobra.MaximumNArgs(1),
	}
	out := addFormatFlag(cmd)
	query := addArchiveFlag(cmd)
	destination := cmd.Flags().String("destination", "", "only the deliveries to this `name`, such as webhook/engine")
	return withClient(cmd, failIfAbsent, func(c *client, args []string) error {
		nameFailures(query, args, *destination)
		tried, err := request[api.Count](c, "POST /failures/retry", query, nil)
		if err != nil {
			return err
		}
		t := newNameValueTable()
		t.add("tried_again", tried.Count)
		return out.printNameValues(t)
	})
}

func failuresDiscardCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "discard [UID]",
		Short: "Delete a pushed object that clashes with the archive's, or give up failed deliveries",
		Example: "  akin failures discard 1.2.840.99.1 --archive main\n" +
			"  akin failures discard --destination webhook/engine",
	}
	destination := cmd.Flags().String("destination", "", "give up the failed deliveries to this `name`")
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if *destination != "" {
			return cobra.MaximumNArgs(1)(cmd, args)
		}
		return cobra.ExactArgs(1)(cmd, args)
	}
	out := addFormatFlag(cmd)
	query := addArchiveFlag(cmd)
	return withClient(cmd, failIfAbsent, func(c *client, args []string) error {
		nameFailures(query, args, *destination)
		discarded, err := request[api.Count](c, "POST /failures/discard", query, nil)
		if err != nil {
			return err
		}
		t := newNameValueTable()
		t.add("discarded", discarded.Count)
		return out.printNameValues(t)
	})
}

// nameFailures narrows a query to the UID among the arguments and to a destination, where they are given.
func nameFailures(query url.Values, args []string, destination string) {
	if len(args) == 1 {
		query.Set("subject", args[0])
	}
	if destination != "" {
		query.Set("destination", destination)
	}
}
