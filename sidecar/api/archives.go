package api

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"time"

	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/intake"
	"example.com/akin/sidecar/pipeline"
	"example.com/akin/sidecar/report"
)

func (s *server) archiveRoutes() {
	const archive = Prefix + "/archives/{archive}"
	handle(s, operation{id: "start-backfill", route: "PUT " + archive + "/backfill", role: access.Admin,
		summary: "Index the images that an archive already holds; the status shows the progress"}, (*call).startBackfill)
	handle(s, operation{id: "stop-backfill", route: "DELETE " + archive + "/backfill", role: access.Admin,
		summary: "Stop a backfill"}, (*call).stopBackfill)
	handle(s, operation{id: "reconcile", route: "POST " + archive + "/reconciliation", role: access.Admin,
		summary: "Find now what the archive's events have missed"}, (*call).reconcile)
	handle(s, operation{id: "list-orphans", route: "GET " + archive + "/orphaned-reports", role: access.Admin,
		summary: "List Akin's reports in the archive whose images are gone"}, (*call).orphans)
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

type reconcileInput struct {
	InArchive
	Trust bool `query:"trust_deletions" doc:"Believe the archive even if it denies holding most of the images"`
}

func (c *call) reconcile(ctx context.Context, in *reconcileInput) (pipeline.Reconciliation, error) {
	lane, err := c.lane(in.InArchive)
	if err != nil {
		return pipeline.Reconciliation{}, err
	}
	return lane.Reconcile(ctx, in.Trust)
}

// Orphans are listed newest first.
type Orphans struct {
	Reports []Orphan `json:"reports"`
}

// Orphan is a report that has outlived its image.
type Orphan struct {
	event.Instance
	ImageUID  string    `json:"image_uid"`
	CreatedAt time.Time `json:"created_at"`
}

type orphansInput struct {
	InArchive
	Limit int `query:"limit" minimum:"1" maximum:"100000" default:"10000"`
}

func (c *call) orphans(ctx context.Context, in *orphansInput) (*Orphans, error) {
	lane, err := c.lane(in.InArchive)
	if err != nil {
		return nil, err
	}
	reports, err := lane.OrphanedReports(ctx, in.Limit)
	out := &Orphans{Reports: []Orphan{}}
	for _, r := range reports {
		if r.Topic == report.TagTopic || c.SeesKind(intake.Cervigram) {
			out.Reports = append(out.Reports, Orphan{r.Instance, r.ImageUID, r.Created})
		}
	}
	c.notable = true
	return out, err
}

// lanes returns the lane of the named archive, or of all that the caller may see.
func (c *call) lanes(name string) (lanes []*pipeline.Lane, err error) {
	for _, known := range slices.Sorted(maps.Keys(c.Catalogue.Config.Archives)) {
		if c.Sees(known) && (name == "" || name == known) {
			lanes = append(lanes, c.Pipeline.Lane(known))
		}
	}
	if name != "" && lanes == nil {
		return nil, problemf(http.StatusNotFound, "no archive named %.48q is configured", name)
	}
	return lanes, nil
}
