package cli

import (
	"maps"
	"net/url"
	"strconv"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/catalogue"
)

func reviewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "review",
		Short:   "List the images whose tag is too unsure for a report",
		Example: "  akin review --from 2024-06-01\n  akin correct 1.2.840.113619.2.55.3 1111-120-942-700",
		Args:    cobra.NoArgs,
	}
	out, query := formatFlag(cmd), filterFlags(cmd)
	return withClient(cmd, false, func(c *client, _ []string) error {
		records, err := c.records(query, catalogue.Unsure)
		if err != nil {
			return err
		}
		t := newTable("sop_instance_uid", "archive", "study_date", "code", "confidence", "meaning")
		for _, r := range records {
			t.add(r.SOPInstanceUID, r.Archive, r.StudyDate, r.Code, r.Annotation.Confidence, r.Meaning)
		}
		return out.print(cmd, records, t)
	})
}

// records returns all the pages of a queue, or of the whole catalogue for "".
func (c *client) records(filters url.Values, queue catalogue.Hold) ([]*api.Record, error) {
	if err := c.checkArchives(filters); err != nil {
		return nil, err
	}
	records, query := []*api.Record{}, url.Values{"queue": {string(queue)}, "limit": {"500"}}
	maps.Copy(query, filters)
	for {
		page, err := request[api.Records](c, "GET /instances", query, nil)
		if records = append(records, page.Instances...); err != nil || page.NextPage == 0 {
			return records, err
		}
		query.Set("page", strconv.FormatInt(page.NextPage, 10))
	}
}
