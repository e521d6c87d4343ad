package api

import (
	"context"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/outbox"
	"example.com/akin/sidecar/record"
)

// countLimit is where counting stops, so that a count in a large archive takes no longer than a list.
const countLimit = 1000

func (s *server) countRoutes() {
	handle(s, (*call).countInstances, operation{
		id:      "count-instances",
		route:   "GET " + Prefix + "/counts",
		summary: "Count the images that wait for review, and those that are new to a list",
		role:    access.Reader,
	})
}

// Counts has numbers of images that pass the filters of a list.
type Counts struct {
	Unsure          int `json:"unsure" doc:"The images in the queue unsure"`
	HeaderDisagrees int `json:"header_disagrees" doc:"The images in the queue header_disagrees"`
	Newer           int `json:"newer" doc:"The images above the position newer_than, in the given queue if there is one"`
	Limit           int `json:"limit" doc:"Counting stops here, so a count of this size means at least so many"`
}

type countInput struct {
	ListFilters
	NewerThan int64 `query:"newer_than" minimum:"0" doc:"The position of the newest image that the caller has listed"`
}

func (c *call) countInstances(ctx context.Context, in *countInput) (*Counts, error) {
	filter, _, err := c.parseListFilters(ctx, in.ListFilters)
	if err != nil {
		return nil, err
	}
	count := func(queue outbox.Hold, newerThan int64) (int, error) {
		selection := record.Selection{Filter: c.Narrow(filter), After: newerThan}
		return c.Catalogue.CountUpTo(ctx, c.Radiographs.InReview(selection, queue), countLimit)
	}

	counts := &Counts{Limit: countLimit}
	counts.Unsure, err = count(outbox.Unsure, 0)
	if err != nil {
		return nil, err
	}
	counts.HeaderDisagrees, err = count(outbox.HeaderDisagrees, 0)
	if err != nil {
		return nil, err
	}
	counts.Newer, err = count(outbox.Hold(in.Queue), in.NewerThan)
	return counts, err
}
