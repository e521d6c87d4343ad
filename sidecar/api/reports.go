package api

import (
	"context"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/intake"
	"example.com/akin/sidecar/store"
)

func (s *server) reportRoutes() {
	handle(s, operation{id: "write-reports", route: "POST " + Prefix + "/reports", role: access.Admin,
		summary: "Report the images that were tagged in Akin only"}, (*call).writeReports)
}

type reportsInput struct {
	Filters
	Archive string `query:"archive"`
	Rewrite bool   `query:"rewrite" doc:"Also replace the reports that differ from the present model's answer"`
}

// Count is how many things an operation took up.
type Count struct {
	Count int `json:"count"`
}

func (c *call) writeReports(ctx context.Context, in *reportsInput) (Count, error) {
	if _, err := c.lanes(in.Archive); err != nil {
		return Count{}, err
	}
	filter, err := c.filter(in.Filters, only(in.Archive))
	if err != nil {
		return Count{}, err
	}
	filter.Kinds = []string{intake.Radiograph}
	n, err := c.Catalogue.WriteReports(ctx, store.Selection{Filter: filter}, in.Rewrite)
	return Count{n}, err
}
