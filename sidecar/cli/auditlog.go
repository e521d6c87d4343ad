package cli

import (
	"net/url"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/store"
)

func auditLogCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "audit-log",
		Short:   "List who saw or changed which patient's data, newest first",
		Example: "  akin audit-log --patient 4711\n  akin audit-log --caller j.okafor --from 2026-03-01 --until 2026-04-01 --limit 0 --format csv",
		Args:    cobra.NoArgs,
	}
	out, flags := formatFlag(cmd), cmd.Flags()
	patient := flags.String("patient", "", "only the patient with this `ID`")
	issuer := flags.String("issuer", "", "only patients whose ID has this `issuer`")
	caller := flags.String("caller", "", "only the caller with this `name`")
	bounds := map[string]*string{
		"from":  flags.String("from", "", "only from this `time` on: a local date, or RFC 3339"),
		"until": flags.String("until", "", "only before this `time`"),
	}
	limit := flags.Uint("limit", 100, "how many requests; 0 for all")
	return withClient(cmd, false, func(c *client, _ []string) error {
		query := url.Values{"patient": {*patient}, "issuer": {*issuer}, "caller": {*caller}}
		for name, value := range bounds {
			query.Set(name, *value)
			if day, err := time.ParseInLocation(time.DateOnly, *value, time.Local); err == nil {
				query.Set(name, day.Format(time.RFC3339))
			}
		}
		log, err := readAuditLog(c, query, int(*limit))
		if err != nil {
			return err
		}
		if log.NextPage != 0 {
			note(cmd, "There are older entries; raise --limit to see them.")
		}
		return out.print(cmd, log, auditTable(log.Entries))
	})
}

func readAuditLog(c *client, query url.Values, limit int) (log api.AuditLog, err error) {
	log.Entries = []*store.AuditEntry{}
	for {
		size := 500
		if limit > 0 {
			size = min(size, limit-len(log.Entries))
		}
		query.Set("limit", strconv.Itoa(size))
		query.Set("page", strconv.FormatInt(log.NextPage, 10))
		page, err := request[api.AuditLog](c, "GET /audit-log", query, nil)
		log.Entries, log.NextPage = append(log.Entries, page.Entries...), page.NextPage
		if err != nil || page.NextPage == 0 || len(log.Entries) == limit {
			return log, err
		}
	}
}

// auditTable has a row for each image of each entry.
func auditTable(entries []*store.AuditEntry) *table {
	t := newTable("at", "caller", "via", "address", "operation", "status", "archive", "issuer", "patient_id", "subject")
	for _, e := range entries {
		images := e.Images
		if len(images) == 0 {
			images = []store.AuditImage{{SOPInstanceUID: e.Target}}
		}
		for _, i := range images {
			t.add(e.At, e.Caller, e.Via, e.Address, e.Operation, e.Status, i.Archive, i.Issuer, i.PatientID, i.SOPInstanceUID)
		}
	}
	return t
}
