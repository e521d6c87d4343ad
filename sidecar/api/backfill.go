package api

import (
	"context"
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
}

func presentBackfill(job *ingest.Backfill) *Backfill {
	return &Backfill{
		BackfillPlan: BackfillPlan(job.Plan),
		StartedAt:    job.StartedAt,
		Listed:       job.Listed,
		Fetched:      job.Fetched,
		Done:         job.Done,
		Gaps:         job.Gaps,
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
	if err := lane.Backfiller.Start(ctx, plan); err != nil {
		return State{}, err
	}
	return State{Status: "started"}, nil
}

func (c *call) stopBackfill(ctx context.Context, in *NamedArchive) (State, error) {
	lane, err := c.findLane(*in)
	if err != nil {
		return State{}, err
	}
	if err := lane.Backfiller.Stop(ctx); err != nil {
		return State{}, err
	}
	return State{Status: "stopped"}, nil
}
