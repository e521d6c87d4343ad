package api

import (
	"context"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/pipeline"
)

func (s *server) archiveRoutes() {
	const archive = Prefix + "/archives/{archive}"
	handle(s, operation{id: "start-backfill", route: "PUT " + archive + "/backfill", role: access.Admin,
		summary: "Index the images that an archive already holds; the status shows the progress"}, (*call).startBackfill)
	handle(s, operation{id: "stop-backfill", route: "DELETE " + archive + "/backfill", role: access.Admin,
		summary: "Stop a backfill"}, (*call).stopBackfill)
}

// InArchive names a configured archive.
type InArchive struct {
	Archive string `path:"archive" minLength:"1"`
}

func (c *call) lane(in InArchive) (*pipeline.Lane, error) {
	lanes, err := c.lanes(in.Archive)
	if err != nil {
		return nil, err
	}
	return lanes[0], nil
}

type backfillInput struct {
	InArchive
	Body pipeline.Plan
}

func (c *call) startBackfill(ctx context.Context, in *backfillInput) (State, error) {
	lane, err := c.lane(in.InArchive)
	if err != nil {
		return State{}, err
	}
	dates, err := c.filter(Filters{From: in.Body.From, To: in.Body.To}, nil)
	if err != nil {
		return State{}, err
	}
	in.Body.From, in.Body.To = dates.From, dates.To
	_, err = lane.StartBackfill(ctx, in.Body)
	return State{"started"}, err
}

func (c *call) stopBackfill(ctx context.Context, in *InArchive) (State, error) {
	lane, err := c.lane(*in)
	if err != nil {
		return State{}, err
	}
	return State{"stopped"}, lane.StopBackfill(ctx)
}
