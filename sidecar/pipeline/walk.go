package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"

	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/intake"
	"example.com/akin/sidecar/store"
)

// Plan says which of an archive's images a walk takes in, and how.
type Plan struct {
	From         string  `json:"from,omitempty" doc:"The earliest study date"`
	To           string  `json:"to,omitempty" doc:"The latest study date"`
	Rate         float64 `json:"rate,omitempty" minimum:"0" doc:"The most images to fetch in a second; 0 is no limit"`
	WriteReports bool    `json:"write_reports,omitempty"`
}

// Progress is how far a walk has come.
type Progress struct {
	Listed  int64    `json:"listed" doc:"The instances seen so far"`
	Fetched int64    `json:"fetched" doc:"Those that were new to Akin"`
	Cursor  string   `json:"cursor,omitempty"`
	Done    bool     `json:"done"`
	Gaps    []string `json:"gaps,omitempty" doc:"Why the listing may lack instances; the first hundred"`
}

// unaskedRate spares a PACS the full force of work that nobody asked for.
func (l *Lane) unaskedRate() float64 {
	if l.cfg.Kind == config.Folder {
		return 0
	}
	return 20
}

func limiter(perSecond float64) *rate.Limiter {
	return rate.NewLimiter(cmp.Or(rate.Limit(perSecond), rate.Inf), 1)
}

// walkPage lists one page of the archive, and indexes what is new in it, behind any live work.
func (l *Lane) walkPage(ctx context.Context, plan Plan, progress *Progress) error {
	page, next, err := l.archive.List(ctx, archive.Scope{From: plan.From, To: plan.To, Modalities: intake.Modalities}, progress.Cursor)
	if err != nil {
		return err
	}
	if err := l.recordUnreadable(ctx, page.Unreadable); err != nil {
		return err
	}
	l.warnOfGaps(page)
	var fetched atomic.Int64
	pace := limiter(plan.Rate)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(workers())
	for _, instance := range page.Stored {
		group.Go(func() error {
			work := store.Work{Kind: event.Stored, Instance: instance, Live: plan.WriteReports}
			if known, err := l.known(ctx, work); known || err != nil {
				return err
			}
			failure, err := l.failure(ctx, instance.SOPInstanceUID)
			if err != nil {
				return err
			}
			work.Live = work.Live || (failure != nil && failure.Work != nil && failure.Work.Live) // its report is still due
			fetched.Add(1)
			l.giveWay(ctx)
			if err := pace.Wait(ctx); err != nil {
				return err
			}
			return l.insist(ctx, work)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	gaps := append(progress.Gaps, page.Incomplete...)
	*progress = Progress{progress.Listed + int64(len(page.Stored)), progress.Fetched + fetched.Load(), next, next == "", gaps[:min(len(gaps), 100)]}
	return nil
}

// known tells whether a listed instance needs no fetch.
func (l *Lane) known(ctx context.Context, work store.Work) (bool, error) {
	db := l.catalogue.Store
	i, err := db.Instance(ctx, l.cfg.Name, work.SOPInstanceUID)
	if !errors.Is(err, store.ErrNotFound) {
		return err == nil && (i.Live || !work.Live), err
	}
	refusals, err1 := db.Refusals(ctx, store.RefusalSelection{Archives: []string{l.cfg.Name}, Subject: work.SOPInstanceUID,
		Outcomes: []store.Outcome{store.Skipped, store.Screened}}, 1)
	drawings, err2 := db.Drawings(ctx, store.DrawingSelection{Archive: l.cfg.Name, ObjectUID: work.SOPInstanceUID})
	own, err3 := db.IsReport(ctx, work.SOPInstanceUID)
	unwanted := l.routing().Screen(work.SOPClassUID) != nil
	return len(refusals)+len(drawings) > 0 || own || unwanted, errors.Join(err1, err2, err3)
}

func (l *Lane) warnOfGaps(changes archive.Changes) {
	for _, gap := range changes.Incomplete {
		l.log.Warn("a listing may lack instances", "cause", gap)
	}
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
