package api

import (
	"context"

	"example.com/akin/sidecar/access"
)

func (s *server) tagReportRoutes() {
	handle(s, (*call).writeReports, operation{
		id:      "write-reports",
		route:   "POST " + Prefix + "/reports",
		summary: "Report the images that were tagged in Akin only",
		role:    access.Admin,
	})
}

type writeReportsInput struct {
	Filters
	Archive string `query:"archive"`
	Rewrite bool   `query:"rewrite" doc:"Also replace the reports that differ from the present model's answer"`
}

func (c *call) writeReports(ctx context.Context, in *writeReportsInput) (Count, error) {
	// A misspelt archive is an error, and not a count of 0.
	if _, err := c.findLanes(in.Archive); err != nil {
		return Count{}, err
	}
	filter, err := c.parseFilter(in.Filters, onlyOrAll(in.Archive), "")
	if err != nil {
		return Count{}, err
	}
	written, err := c.Radiographs.WriteReports(ctx, filter, in.Rewrite)
	return Count{Count: written}, err
}
