package pipeline

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/intake"
	"example.com/akin/sidecar/store"
)

// Backfill is a walk through the images that an archive already holds. It is
// saved after each page, and goes on from there after a restart.
type Backfill struct {
	From         string    `json:"from,omitempty"`
	To           string    `json:"to,omitempty"`
	WriteReports bool      `json:"write_reports"`
	StartedAt    time.Time `json:"started_at"`
	// Listed counts the instances seen so far, and Fetched those that were new to Akin.
	Listed  int64  `json:"listed"`
	Fetched int64  `json:"fetched"`
	Cursor  string `json:"cursor,omitempty"`
	Done    bool   `json:"done"`
}

func (l *Lane) backfills() store.Notes { return l.catalogue.Store.Notes("backfill") }

// Backfill returns the archive's latest backfill, or nil.
func (l *Lane) Backfill(ctx context.Context) (job *Backfill, err error) {
	_, err = l.backfills().Get(ctx, l.cfg.Name, &job)
	return job, err
}

func (l *Lane) saveBackfill(ctx context.Context, job *Backfill) error {
	return l.backfills().Put(ctx, map[string]any{l.cfg.Name: job})
}

// backfillExisting takes in what the feed will never tell of.
func (l *Lane) backfillExisting(ctx context.Context) error {
	if l.cfg.Existing == config.IgnoreExisting {
		return nil
	}
	defer l.backfillAsked.Ring()
	return l.saveBackfill(ctx, &Backfill{WriteReports: l.cfg.Existing == config.ReportExisting, StartedAt: time.Now().UTC()})
}

// RunBackfills does the archive's backfills as they are asked for, until ctx ends.
func (l *Lane) RunBackfills(ctx context.Context) {
	l.repeat(ctx, "backfill", func() (time.Duration, error) {
		job, err := l.Backfill(ctx)
		if err != nil || job == nil || job.Done {
			return time.Minute, err
		}
		return 0, l.backfillPage(ctx, job)
	}, &l.backfillAsked)
}

func (l *Lane) backfillPage(ctx context.Context, job *Backfill) error {
	lister, ok := l.archive.(archive.Lister)
	if !ok {
		return fmt.Errorf("an archive of kind %s cannot be listed", l.cfg.Kind)
	}
	page, next, err := lister.List(ctx, archive.Scope{From: job.From, To: job.To, Modalities: intake.Modalities}, job.Cursor)
	if err != nil {
		return err
	}
	if err := l.recordUnreadable(ctx, page.Unreadable); err != nil {
		return err
	}
	var fetched atomic.Int64
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(workers())
	for _, instance := range page.Stored {
		group.Go(func() error {
			work := store.Work{Kind: event.Stored, Instance: instance, Live: job.WriteReports}
			if known, err := l.known(groupCtx, work); known || err != nil {
				return err
			}
			fetched.Add(1)
			l.giveWay(groupCtx)
			return l.insist(groupCtx, work)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if latest, err := l.Backfill(ctx); err != nil || !latest.StartedAt.Equal(job.StartedAt) {
		return err // another has taken its place
	}
	job.Listed += int64(len(page.Stored))
	job.Fetched += fetched.Load()
	job.Cursor, job.Done = next, next == ""
	return l.saveBackfill(ctx, job)
}

// known tells whether a listed instance needs no fetch.
func (l *Lane) known(ctx context.Context, work store.Work) (bool, error) {
	i, err := l.catalogue.Store.Instance(ctx, l.cfg.Name, work.SOPInstanceUID)
	if !errors.Is(err, store.ErrNotFound) {
		return err == nil && (i.Live || !work.Live), err
	}
	skipped, err := l.catalogue.Store.Refusals(ctx, store.RefusalSelection{
		Archives: []string{l.cfg.Name}, Subject: work.SOPInstanceUID, Outcomes: []store.Outcome{store.Skipped},
	}, 1)
	return len(skipped) > 0, err
}

// insist does work that no queue will deliver again. After a few attempts it becomes a dead letter, and the walk goes on.
func (l *Lane) insist(ctx context.Context, work store.Work) error {
	if err := (event.Event{Kind: work.Kind, Instance: work.Instance}).Validate(); err != nil {
		return l.refuse(ctx, fmt.Sprintf("listed %.64q", work.SOPInstanceUID), nil, err)
	}
	const attempts = 3
	for n := 1; ; n++ {
		err := l.attempt(ctx, work, n)
		if _, remote := errors.AsType[archiveFault](err); !remote {
			return err
		}
		if n == attempts {
			return l.attempt(ctx, work, archive.Forever)
		}
		if !sleep(ctx, backoff(n, longestProbe), nil) {
			return ctx.Err()
		}
	}
}
