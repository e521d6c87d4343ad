package cli

import (
	"cmp"
	"net/url"
	"strconv"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/api"
)

func failuresCommand() *cobra.Command {
	return parentCommand("failures", "See and retry what could not be indexed, reported or delivered",
		failuresListCommand(),
		failuresRetryCommand(),
		failuresDismissCommand(),
		failuresDiscardCommand(),
		failuresSkippedCommand(),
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
	skipped := cmd.Flags().Bool("skipped", false, "list instead the objects that are not for Akin, or were dismissed")
	reason := cmd.Flags().String("reason", "", "list only the objects that were skipped for this `reason`")
	limit := cmd.Flags().Int("limit", 100, "how many")
	return withClient(cmd, failIfAbsent, func(c *client, _ []string) error {
		query.Set("skipped", strconv.FormatBool(*skipped))
		query.Set("reason", *reason)
		query.Set("limit", strconv.Itoa(*limit))
		list, err := request[api.Failures](c, "GET /failures", query, nil)
		if err != nil {
			return err
		}
		t := newTable("at", "archive", "stage", "subject", "cause", "destination",
			"patient_id", "patient_name", "study_date", "accession", "modality", "study_instance_uid")
		for _, failure := range list.Failures {
			object := cmp.Or(failure.Object, new(api.FailedObject))
			t.add(failure.At, failure.Archive, failure.Stage, failure.Subject, failure.Cause, failure.Destination,
				object.Patient.ID, object.Patient.Name, object.StudyDate, object.Accession, object.Modality,
				object.StudyInstanceUID)
		}
		return out.print(list, t)
	})
}

func failuresRetryCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "retry [SUBJECT]",
		Short:   "Try one failure again, or all",
		Example: "  akin failures retry --archive main",
		Args:    cobra.MaximumNArgs(1),
	}
	out := addFormatFlag(cmd)
	query := addArchiveFlag(cmd)
	destination := cmd.Flags().String("destination", "", "only the deliveries to this `name`, such as webhook/engine")
	return withClient(cmd, failIfAbsent, func(c *client, args []string) error {
		nameFailures(query, args, *destination)
		return requestAndPrintCount(c, out, "POST /failures/retry", query, "tried_again")
	})
}

func failuresDismissCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "dismiss SUBJECT",
		Short: "Count something that could not be indexed as skipped",
		Long: `Dismiss takes an object or a file off the list of failures, and deletes nothing.
It comes back if it fails in another way, or if you retry it by its subject.`,
		Example: `  akin failures dismiss "file notes.txt" --archive main`,
		Args:    cobra.ExactArgs(1),
	}
	out := addFormatFlag(cmd)
	query := addArchiveFlag(cmd)
	return withClient(cmd, failIfAbsent, func(c *client, args []string) error {
		query.Set("subject", args[0])
		return requestAndPrintCount(c, out, "POST /failures/dismiss", query, "dismissed")
	})
}

func failuresSkippedCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "skipped",
		Short: "Count the skipped objects by reason",
		Example: "  akin failures skipped\n" +
			`  akin failures list --reason "not a radiograph: a quality-control image"`,
		Args: cobra.NoArgs,
	}
	out := addFormatFlag(cmd)
	query := addArchiveFlag(cmd)
	return withClient(cmd, failIfAbsent, func(c *client, _ []string) error {
		list, err := request[api.SkipReasons](c, "GET /failures/skip-reasons", query, nil)
		if err != nil {
			return err
		}
		t := newTable("count", "reason")
		for _, skip := range list.Reasons {
			t.add(skip.Count, skip.Reason)
		}
		return out.print(list, t)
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
		return requestAndPrintCount(c, out, "POST /failures/discard", query, "discarded")
	})
}

// nameFailures narrows a query to the subject among the arguments and to a destination, where they are given.
func nameFailures(query url.Values, args []string, destination string) {
	if len(args) == 1 {
		query.Set("subject", args[0])
	}
	if destination != "" {
		query.Set("destination", destination)
	}
}
