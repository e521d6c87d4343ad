package cli

import (
	"cmp"
	"net/url"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/api"
)

func auditLogCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "audit-log",
		Short: "List who saw or changed which patient's data, newest first",
		Example: "  akin audit-log --patient 4711\n" +
			"  akin audit-log --caller j.okafor --from 2026-03-01 --until 2026-04-01 --limit 0 --format csv",
		Args: cobra.NoArgs,
	}
	out := addFormatFlag(cmd)
	query := url.Values{}
	addQueryFlag(cmd, query, "patient", "only the patient with this `ID`")
	addQueryFlag(cmd, query, "issuer", "only patients whose ID has this `issuer`")
	addQueryFlag(cmd, query, "caller", "only the caller with this `name`")
	from := cmd.Flags().String("from", "", "only from this `time` on: a local date, or RFC 3339")
	until := cmd.Flags().String("until", "", "only before this `time`")
	limit := cmd.Flags().Uint("limit", 100, "how many requests; 0 for all")

	return withClient(cmd, failIfAbsent, func(c *client, _ []string) error {
		query.Set("from", dateToLocalMidnight(*from))
		query.Set("until", dateToLocalMidnight(*until))
		log, err := readAuditLog(c, query, int(*limit))
		if err != nil {
			return err
		}
		if log.NextPage != 0 {
			notef(cmd, "There are older entries; raise --limit to see them.")
		}
		return out.print(log, auditLogTable(log.Entries))
	})
}

// dateToLocalMidnight turns a date into the time at which that day starts here, in RFC 3339.
// It returns any other text as it is, for the API to check.
func dateToLocalMidnight(text string) string {
	midnight, err := time.ParseInLocation(time.DateOnly, text, time.Local)
	if err != nil {
		return text
	}
	return midnight.Format(time.RFC3339)
}

// readAuditLog reads pages of the log until it has so many entries, or all of them for a limit of 0.
// The NextPage of the result is 0 unless older entries remain.
func readAuditLog(c *client, query url.Values, limit int) (api.AuditLog, error) {
	// The list is not nil, so that JSON shows an empty one as [].
	log := api.AuditLog{Entries: []*api.AuditEntry{}}
	for {
		pageSize := nextPageSize(limit, len(log.Entries))
		query.Set("limit", strconv.Itoa(pageSize))
		query.Set("page", strconv.FormatInt(log.NextPage, 10))
		page, err := request[api.AuditLog](c, "GET /audit-log", query, nil)
		if err != nil {
			return api.AuditLog{}, err
		}
		log.Entries = append(log.Entries, page.Entries...)
		log.NextPage = page.NextPage
		if log.NextPage == 0 || len(log.Entries) == limit {
			return log, nil
		}
	}
}

// auditLogTable has a row for each image of each entry. An entry without images has one row, with its target.
// A patient who was looked up in vain has no UID, and the target stands in for that too.
func auditLogTable(entries []*api.AuditEntry) *table {
	t := newTable("at", "caller", "via", "address", "operation", "status", "archive", "issuer", "patient_id", "subject")
	for _, entry := range entries {
		addRow := func(archive, issuer, patientID, subject string) {
			t.add(entry.At, entry.Caller, entry.Via, entry.Address, entry.Operation, entry.Status,
				archive, issuer, patientID, subject)
		}
		if len(entry.Images) == 0 {
			addRow("", "", "", entry.Target)
		}
		for _, img := range entry.Images {
			addRow(img.Archive, img.Issuer, img.PatientID, cmp.Or(img.SOPInstanceUID, entry.Target))
		}
	}
	return t
}
