package ingest

import (
	"context"
	"time"

	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/internal/background"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// Backfill is a job that indexes the images that an archive already holds. It is stored as JSON after each page of
// the listing, and goes on from there after a restart.
type Backfill struct {
	Plan
	StartedAt time.Time `json:"started_at"`
	Progress
}

// running tells that there is a backfill, and that it has yet to finish.
func (b *Backfill) running() bool { return b != nil && !b.Done }

// Backfiller runs the backfills of one archive, one at a time.
type Backfiller struct {
	indexer *indexer
	// changed is raised when the job has been replaced or stopped.
	changed *background.Signal
}

// jobs has the latest backfill of each archive, under the archive's name.
func (b *Backfiller) jobs() store.Notes { return b.indexer.parts.Store.Notes("backfill") }

// Latest returns the archive's latest backfill, or nil.
func (b *Backfiller) Latest(ctx context.Context) (job *Backfill, err error) {
	_, err = b.jobs().Get(ctx, b.indexer.name, &job)
	return job, err
}

// Start replaces the archive's backfill. An unfinished one that covers the same images goes on instead, at the new rate.
func (b *Backfiller) Start(ctx context.Context, plan Plan) error {
	if plan.WriteReports && !b.indexer.link.Config.WriteReports {
		return record.Conflict("archive " + b.indexer.name + " does not have write_reports = true")
	}
	latest, err := b.Latest(ctx)
	if err != nil {
		return err
	}
	job := &Backfill{Plan: plan, StartedAt: time.Now().UTC()}
	if latest.running() && latest.From == plan.From && latest.To == plan.To && latest.WriteReports == plan.WriteReports {
		job.Progress = latest.Progress
	}
	defer b.changed.Raise()
	return b.save(ctx, job)
}

// Stop ends the archive's backfill. What it has indexed stays.
func (b *Backfiller) Stop(ctx context.Context) error {
	defer b.changed.Raise()
	return b.jobs().Put(ctx, map[string]any{b.indexer.name: nil})
}

func (b *Backfiller) save(ctx context.Context, job *Backfill) error {
	return b.jobs().Put(ctx, map[string]any{b.indexer.name: job})
}

// startForExisting backfills the images of which no event will ever tell, as the archive's key `existing` says.
func (b *Backfiller) startForExisting(ctx context.Context) error {
	cfg := b.indexer.link.Config
	latest, err := b.Latest(ctx)
	if err != nil || latest.running() || cfg.Existing == config.IgnoreExisting {
		return err
	}
	return b.Start(ctx, Plan{WriteReports: cfg.WriteReports && cfg.Existing == config.ReportExisting})
}

// Run does the archive's backfills as they are asked for, until ctx ends.
func (b *Backfiller) Run(ctx context.Context) {
	b.indexer.link.Monitor.Repeat(ctx, "backfill", b.changed, b.doPage)
}

// doPage does the next page of the job, if one is running. A change of the job interrupts it.
func (b *Backfiller) doPage(ctx context.Context) (time.Duration, error) {
	changed := b.changed.Next()
	job, err := b.Latest(ctx)
	if err != nil || !job.running() {
		return time.Minute, err
	}

	pageCtx, interrupt := context.WithCancel(ctx)
	defer interrupt()
	go func() {
		select {
		case <-changed:
			interrupt()
		case <-pageCtx.Done():
		}
	}()
	err = b.indexer.indexPage(pageCtx, job.Plan, &job.Progress)
	if pageCtx.Err() != nil {
		return 0, nil
	}
	if err != nil {
		return 0, err
	}

	// The signal of a change can be lost between two nodes, so the job is read again before its progress is saved.
	latest, err := b.Latest(ctx)
	if latest == nil || !latest.StartedAt.Equal(job.StartedAt) {
		return 0, err
	}
	return 0, b.save(ctx, job)
}
