package cli

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/config"
)

func statusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "status",
		Short:   "Show the model, and the work for each archive",
		Example: "  akin status --config akin.toml",
		Args:    cobra.NoArgs,
	}
	out := addFormatFlag(cmd)
	return withClient(cmd, failIfAbsent, func(c *client, _ []string) error {
		status, err := getStatus(c)
		if err != nil {
			return err
		}
		if out.format == formatTable {
			return writeStatusText(cmd.OutOrStdout(), status)
		}
		return out.print(status, archivesTable(status.Archives, configuredKind))
	})
}

func getStatus(c *client) (api.Status, error) {
	return request[api.Status](c, "GET /status", nil, nil)
}

// findArchive returns the part of a status that is about the archive with a name.
func findArchive(status api.Status, name string) (_ api.ArchiveStatus, found bool) {
	for _, candidate := range status.Archives {
		if candidate.Name == name {
			return candidate, true
		}
	}
	return api.ArchiveStatus{}, false
}

// writeStatusText writes the status for a person: the server and its model, the table of archives,
// and then each backfill that is under way and each fault.
func writeStatusText(w io.Writer, status api.Status) error {
	state := "is not running"
	if status.Serving {
		state = "is serving"
	}
	fmt.Fprintf(w, "Akin %s %s. Encoder: %s.\n", status.Version, state, cmp.Or(status.Encoder, "none"))
	fmt.Fprintf(w, "%s\n\n", status.Tagging)
	if status.Restore != "" {
		fmt.Fprintf(w, "Locked: %s.\n\n", status.Restore)
	}
	if err := archivesTable(status.Archives, kindInWords).writeText(w); err != nil {
		return err
	}
	writeReportTextStatus(w, status.ReportText)
	for _, a := range status.Archives {
		for _, remark := range archiveRemarks(a) {
			fmt.Fprintln(w, printable(a.Name+": "+remark))
		}
	}
	return writeDestinations(w, status.Destinations)
}

// writeDestinations writes a table of the destinations, if there are any, and then each one's fault.
func writeDestinations(w io.Writer, destinations []api.DestinationStatus) error {
	if len(destinations) == 0 {
		return nil
	}
	t := newTable("destination", "pending", "sent", "failed", "expired")
	for _, d := range destinations {
		t.add(d.Name, d.Pending, d.Sent, d.Failed, d.Expired)
	}
	fmt.Fprintln(w)
	if err := t.writeText(w); err != nil {
		return err
	}
	for _, d := range destinations {
		if d.Fault != "" {
			fmt.Fprintln(w, printable(d.Name+": "+d.Fault))
		}
	}
	return nil
}

func archivesTable(archives []api.ArchiveStatus, kindOf func(api.ArchiveStatus) string) *table {
	t := newTable("archive", "kind", "images", "waiting", "skipped", "failed", "reports_sent", "reports_pending")
	for _, a := range archives {
		t.add(a.Name, kindOf(a), a.Images, a.Waiting, a.Skipped, a.Failed, a.ReportsSent, a.ReportsDue)
	}
	return t
}

// configuredKind is for programs, which are promised an empty kind for an archive that is not configured.
func configuredKind(a api.ArchiveStatus) string { return a.Kind }

// kindInWords is for people, and has a word for every archive.
func kindInWords(a api.ArchiveStatus) string {
	switch {
	case isUnconfigured(a):
		return "unconfigured"
	case a.Name == config.Imported:
		return "files"
	}
	return a.Kind
}

// isUnconfigured tells that an archive has left the configuration, or has yet to enter it.
func isUnconfigured(a api.ArchiveStatus) bool { return a.Kind == "" && a.Name != config.Imported }

// archiveRemarks returns a line for each sort of work that is under way, and for each activity that is failing.
func archiveRemarks(a api.ArchiveStatus) []string {
	var remarks []string
	if isUnconfigured(a) && a.Images > 0 {
		remarks = append(remarks, "it is not in this configuration, so its images can be searched, "+
			"but get no reports and cannot be routed")
	}
	if backfill := backfillRemark(a); backfill != "" {
		remarks = append(remarks, backfill)
	}
	if a.Unfilled > 0 {
		const format = "%d of %d images are not yet prepared for look-up, so a filtered list may miss them"
		remarks = append(remarks, fmt.Sprintf(format, a.Unfilled, a.Images))
	}
	for _, activity := range slices.Sorted(maps.Keys(a.Faults)) {
		remarks = append(remarks, activity+": "+a.Faults[activity])
	}
	return remarks
}
