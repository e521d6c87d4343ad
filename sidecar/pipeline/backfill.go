package pipeline

import (
	"context"
	"errors"
	"math"
	"sync"
	"time"

	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/store"
)

// Backfill is a walk through the images that an archive already holds. It is
// saved after each page, and goes on from there after a restart.
type Backfill struct {
	Plan
	StartedAt time.Time `json:"started_at"`
	Progress
}

func (l *Lane) backfills() store.Notes { return l.catalogue.Store.Notes("backfill") }

// Backfill returns the archive's latest backfill, or nil.
func (l *Lane) Backfill(ctx context.Context) (job *Backfill, err error) {
	_, err = l.backfills().Get(ctx, l.cfg.Name, &job)
	return job, err
}

// StartBackfill replaces the archive's backfill, unless an unfinished one
// covers the same images, which then goes on at the new rate.
func (l *Lane) StartBackfill(ctx context.Context, plan Plan) (*Backfill, error) {
	if plan.WriteReports && !l.cfg.WriteReports {
		return nil, catalogue.Conflict("archive " + l.cfg.Name + " does not have write_reports = true")
	}
	job, err := l.Backfill(ctx)
	if err != nil {
		return nil, err
	}
	if job == nil || job.Done || job.From != plan.From || job.To != plan.To || job.WriteReports != plan.WriteReports {
		job = new(Backfill)
	}
	job.Plan, job.StartedAt = plan, time.Now().UTC()
	return job, l.replaceBackfill(ctx, job)
}

// StopBackfill ends the archive's backfill. What it has indexed stays.
func (l *Lane) StopBackfill(ctx context.Context) error { return l.replaceBackfill(ctx, nil) }

// replaceBackfill saves a job, or none, and interrupts the page in hand.
func (l *Lane) replaceBackfill(ctx context.Context, job any) error {
	defer l.backfillAsked.Ring()
	return l.backfills().Put(ctx, map[string]any{l.cfg.Name: job})
}

// backfillExisting takes in what the feed will never tell of.
func (l *Lane) backfillExisting(ctx context.Context) error {
	if job, err := l.Backfill(ctx); err != nil || l.cfg.Existing == config.IgnoreExisting || (job != nil && !job.Done) {
		return err
	}
	_, err := l.StartBackfill(ctx, Plan{WriteReports: l.cfg.WriteReports && l.cfg.Existing == config.ReportExisting, Rate: l.unaskedRate()})
	return err
}

// RunBackfills does the archive's backfills as they are asked for, until ctx ends.
func (l *Lane) RunBackfills(ctx context.Context) {
	l.repeat(ctx, "backfill", func() (time.Duration, error) {
		asked := l.backfillAsked.Next()
		job, err := l.Backfill(ctx)
		if err != nil || job == nil || job.Done {
			return time.Minute, err
		}
		page, interrupt := context.WithCancel(ctx)
		defer interrupt()
		go func() {
			sleep(page, math.MaxInt64, asked)
			interrupt()
		}()
		if err := l.walkPage(page, job.Plan, &job.Progress); page.Err() != nil {
			return 0, nil
		} else if err != nil {
			return 0, err
		}
		if latest, err := l.Backfill(ctx); latest == nil || !latest.StartedAt.Equal(job.StartedAt) {
			return 0, err // another has taken its place
		}
		return 0, l.backfills().Put(ctx, map[string]any{l.cfg.Name: job})
	}, &l.backfillAsked)
}

// RunAlone does the backfills and sends their reports where no server runs, until ctx ends.
func (l *Lane) RunAlone(ctx context.Context) {
	l.pollAlone(ctx)
	var running sync.WaitGroup
	running.Go(func() { l.RunBackfills(ctx) })
	l.repeat(ctx, "outbox", func() (time.Duration, error) { return l.sendReports(ctx) }, &l.catalogue.ReportsDue)
	running.Wait()
}

// pollAlone makes first contact where no server runs. Other news is left for a server to publish,
// but for a folder's: a folder is known only through its polls, and tells of a change at the second.
func (l *Lane) pollAlone(ctx context.Context) {
	feed, ok := l.archive.(archive.Feed)
	for poll := 0; ok && poll < 2; poll++ {
		pause, err := feed.Poll(ctx, func(changes archive.Changes) error {
			if !changes.Unseen && l.cfg.Kind != config.Folder {
				return errors.ErrUnsupported
			}
			for _, e := range l.events(changes) {
				if err := l.insist(ctx, store.Work{Kind: e.Kind, Instance: e.Instance, Live: true, Heard: time.Now()}); err != nil {
					return err
				}
			}
			return l.recordUnreadable(ctx, changes.Unreadable)
		})
		ok = err == nil && l.cfg.Kind == config.Folder && sleep(ctx, pause, nil)
	}
}
