package api

import (
	"context"
	"net/http"
	"time"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/ingest"
)

func (s *server) backfillRoutes() {
	handle(s, (*call).startBackfill, operation{
		id:      "start-backfill",
		route:   "PUT " + archivePath + "/backfill",
		summary: "Index the images that an archive already holds; the status shows the progress",
		role:    access.Admin,
	})
	handle(s, (*call).pauseBackfill, operation{
		id:      "pause-backfill",
		route:   "POST " + archivePath + "/backfill/pause",
		summary: "Make a backfill wait until it is resumed",
		role:    access.Admin,
	})
	handle(s, (*call).resumeBackfill, operation{
		id:      "resume-backfill",
		route:   "POST " + archivePath + "/backfill/resume",
		summary: "Go on with a backfill that was paused or stopped, with its dates and its rate",
		role:    access.Admin,
	})
	handle(s, (*call).stopBackfill, operation{
		id:      "stop-backfill",
		route:   "DELETE " + archivePath + "/backfill",
		summary: "Stop a backfill",
		role:    access.Admin,
	})
}

// BackfillPlan says which of an archive's images a backfill takes in, and how.
type BackfillPlan struct {
	From         string  `json:"from,omitempty" doc:"The earliest study date"`
	To           string  `json:"to,omitempty" doc:"The latest study date"`
	Rate         float64 `json:"rate,omitempty" minimum:"0" doc:"The most images to fetch in a second; 0 leaves it to the archive's pace"`
	WriteReports bool    `json:"write_reports,omitempty"`
}

// Backfill is a job that indexes the images that an archive already holds, with how far it has come.
type Backfill struct {
	BackfillPlan
	StartedAt time.Time `json:"started_at"`
	Listed    int64     `json:"listed" doc:"The instances seen so far"`
	Fetched   int64     `json:"fetched" doc:"Those that were new to Akin"`
	// Cursor is in the published schema, but is never sent. That of a folder is a path, which may name a patient.
	Cursor string   `json:"cursor,omitempty"`
	Done   bool     `json:"done"`
	Gaps   []string `json:"gaps,omitempty" doc:"Why the listing may lack instances; the first hundred"`

	Paused      bool    `json:"paused"`
	Checked     int64   `json:"checked" doc:"The listed instances that are dealt with, new or not"`
	Total       int64   `json:"total,omitempty" doc:"About how many there are to check; absent if that is not known"`
	Speed       float64 `json:"speed,omitempty" doc:"The instances checked in a second, over the last minute"`
	SecondsLeft float64 `json:"seconds_left,omitempty" doc:"At that speed; absent without a total or a speed"`
}

func presentBackfill(job *ingest.Backfill) *Backfill {
	return &Backfill{
		BackfillPlan: BackfillPlan(job.Plan),
		StartedAt:    job.StartedAt,
		Listed:       job.Seen(),
		Fetched:      job.Fetched,
		Done:         job.Done,
		Gaps:         job.Gaps,
		Paused:       job.Paused && !job.Done,
		Checked:      job.Checked(),
		Total:        job.Total(),
		Speed:        job.Speed(),
		SecondsLeft:  job.SecondsLeft(),
	}
}

type backfillInput struct {
	NamedArchive
	Body BackfillPlan
}

func (c *call) startBackfill(ctx context.Context, in *backfillInput) (State, error) {
	lane, err := c.findLane(in.NamedArchive)
	if err != nil {
		return State{}, err
	}
	plan := ingest.Plan(in.Body)
	plan.From, plan.To, err = parseDateRange(plan.From, plan.To)
	if err != nil {
		return State{}, err
	}
	if plan.To != "" && plan.To < plan.From {
		const message = "the backfill would end on %s, before its start on %s"
		return State{}, problemf(http.StatusBadRequest, message, in.Body.To, in.Body.From)
	}
	if err := lane.Backfiller.Start(ctx, plan); err != nil {
		return State{}, err
	}
	return State{Status: "started"}, nil
}

func (c *call) pauseBackfill(ctx context.Context, in *NamedArchive) (State, error) {
	return c.changeBackfill(ctx, *in, (*ingest.Backfiller).Pause, "paused")
}

func (c *call) resumeBackfill(ctx context.Context, in *NamedArchive) (State, error) {
	return c.changeBackfill(ctx, *in, (*ingest.Backfiller).Resume, "resumed")
}

func (c *call) stopBackfill(ctx context.Context, in *NamedArchive) (State, error) {
	return c.changeBackfill(ctx, *in, (*ingest.Backfiller).Stop, "stopped")
}

// changeBackfill applies a change to an archive's backfill, and answers with a word for it.
func (c *call) changeBackfill(
	ctx context.Context,
	in NamedArchive,
	change func(*ingest.Backfiller, context.Context) error,
	answer string,
) (State, error) {
	lane, err := c.findLane(in)
	if err != nil {
		return State{}, err
	}
	if err := change(lane.Backfiller, ctx); err != nil {
		return State{}, err
	}
	return State{Status: answer}, nil
}
