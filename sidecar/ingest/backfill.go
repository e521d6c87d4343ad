package ingest

import (
	"context"
	"time"

	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/internal/background"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// Backfill is a job that indexes the images that an archive already holds. It is stored as JSON as it proceeds, and
// after a restart or a pause it goes on from the start of the page that it had reached.
type Backfill struct {
	Plan
	StartedAt time.Time `json:"started_at"`
	// Paused tells that it waits to be resumed. Nothing else lists the archive in its place meanwhile.
	Paused bool `json:"paused,omitempty"`
	// Stopped tells that it has been given up. It is kept for its plan and its place, and can still be resumed.
	Stopped bool `json:"stopped,omitempty"`
	// Earlier is what the backfills before this one have made of the archive.
	Earlier coverage `json:"earlier,omitempty"`
	Progress
	Measured Measurement `json:"measured,omitzero"`
}

// coverage is what backfills have made of the images that an archive held before Akin first saw it.
// It is empty if neither of the cases below applies.
type coverage string

const (
	// wholeArchive means that a backfill without dates has come to its end.
	wholeArchive coverage = "whole"
	// stoppedShort means that none has, and that an operator has stopped a backfill. Only another one then fetches
	// the images that are left.
	stoppedShort coverage = "stopped"
)

// coverage returns what this backfill, which may be nil, and those before it have made of the archive.
func (b *Backfill) coverage() coverage {
	switch {
	case b == nil:
		return ""
	case b.Earlier == wholeArchive, b.Done && !b.hasDates():
		return wholeArchive
	case b.Stopped && !b.Done:
		return stoppedShort
	}
	return b.Earlier
}

// unfinished tells that there is a backfill, and that it is running or paused.
func (b *Backfill) unfinished() bool { return b != nil && !b.Done && !b.Stopped }

// running tells that there is a backfill, and that it is to be worked on.
func (b *Backfill) running() bool { return b.unfinished() && !b.Paused }

// Backfiller runs the backfills of one archive, one at a time.
type Backfiller struct {
	indexer *indexer
	// changed is raised when the job has been replaced, paused, resumed or stopped.
	changed *background.Signal
}

// jobs has the latest backfill of each archive, under the archive's name.
func (b *Backfiller) jobs() store.Notes { return b.indexer.parts.Store.Notes("backfill") }

// Latest returns the archive's latest backfill, or nil.
func (b *Backfiller) Latest(ctx context.Context) (job *Backfill, err error) {
	_, err = b.jobs().Get(ctx, b.indexer.name, &job)
	return job, err
}

// Start replaces the archive's backfill.
// An unfinished one that covers the same images goes on instead, at the new rate.
func (b *Backfiller) Start(ctx context.Context, plan Plan) error {
	if plan.WriteReports && !b.indexer.link.Config.WriteReports {
		return record.Conflict("archive " + b.indexer.name + " does not have write_reports = true")
	}
	defer b.changed.Raise()
	return b.edit(ctx, func(job *Backfill) (*Backfill, error) {
		if !job.unfinished() || !job.coversSameAs(plan) {
			return &Backfill{Plan: plan, StartedAt: time.Now().UTC(), Earlier: job.coverage()}, nil
		}
		job.Rate = plan.Rate
		job.Paused = false
		return job, nil
	})
}

func (p Plan) hasDates() bool { return p.From != "" || p.To != "" }

// coversSameAs tells that two plans differ at most in their rates.
func (p Plan) coversSameAs(other Plan) bool {
	p.Rate = other.Rate
	return p == other
}

// Pause makes the archive's backfill wait until it is resumed, even across restarts.
func (b *Backfiller) Pause(ctx context.Context) error {
	defer b.changed.Raise()
	return b.edit(ctx, func(job *Backfill) (*Backfill, error) {
		if !job.unfinished() {
			return nil, record.Conflict("archive " + b.indexer.name + " has no backfill under way")
		}
		job.Paused = true
		return job, nil
	})
}

// Resume lets a backfill that was paused or stopped go on where it was, with its dates and its rate.
func (b *Backfiller) Resume(ctx context.Context) error {
	defer b.changed.Raise()
	return b.edit(ctx, func(job *Backfill) (*Backfill, error) {
		if job == nil || job.Done {
			return nil, record.Conflict("archive " + b.indexer.name + " has no backfill to resume")
		}
		job.Paused = false
		job.Stopped = false
		return job, nil
	})
}

// Stop ends the archive's backfill. What it has indexed stays, and reconciliation does not fetch the rest.
func (b *Backfiller) Stop(ctx context.Context) error {
	defer b.changed.Raise()
	return b.edit(ctx, func(job *Backfill) (*Backfill, error) {
		if job != nil {
			job.Paused = false
			job.Stopped = true
		}
		return job, nil
	})
}

// edit calls change with the latest backfill, which may be nil, and saves the one that it returns, if any.
// The lock keeps a save of the progress from undoing what an operator has just asked for.
func (b *Backfiller) edit(ctx context.Context, change func(*Backfill) (*Backfill, error)) error {
	ctx, unlock, err := b.indexer.parts.Store.Locks().Lock(ctx, "backfill "+b.indexer.name)
	if err != nil {
		return err
	}
	defer unlock()
	job, err := b.Latest(ctx)
	if err != nil {
		return err
	}
	job, err = change(job)
	if job == nil || err != nil {
		return err
	}
	return b.jobs().Put(ctx, map[string]any{b.indexer.name: job})
}

// startForExisting backfills the images of which no event will ever tell, as the archive's key `existing` says.
func (b *Backfiller) startForExisting(ctx context.Context) error {
	cfg := b.indexer.link.Config
	latest, err := b.Latest(ctx)
	if err != nil || latest.unfinished() || b.leavesExistingOut(latest) {
		return err
	}
	return b.Start(ctx, Plan{WriteReports: cfg.WriteReports && cfg.Existing == config.ReportExisting})
}

// leavesExistingOut tells that the images from before Akin first saw the archive are fetched only on request.
func (b *Backfiller) leavesExistingOut(latest *Backfill) bool {
	return b.indexer.link.Config.Existing == config.IgnoreExisting || latest.coverage() == stoppedShort
}
