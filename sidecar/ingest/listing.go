package ingest

import (
	"cmp"
	"context"
	"errors"

	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"

	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/record"
)

// Plan says which of an archive's images a listing takes in, and how. It is stored as JSON.
type Plan struct {
	// From and To are inclusive study dates, YYYYMMDD, or "".
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
	// Rate is the most images to fetch in a second. With 0, only the archive's response time limits it.
	Rate         float64 `json:"rate,omitempty"`
	WriteReports bool    `json:"write_reports,omitempty"`
}

// Progress is how far a listing has come. It is stored as JSON.
type Progress struct {
	// Listed counts the instances seen so far, and Fetched those of them that were new to Akin.
	Listed  int64  `json:"listed"`
	Fetched int64  `json:"fetched"`
	Cursor  string `json:"cursor,omitempty"`
	Done    bool   `json:"done"`
	// Gaps has the first reasons why the listing may lack instances.
	Gaps []string `json:"gaps,omitempty"`
	// FailedStudies counts the studies that the archive has, and whose instances it has failed to list.
	FailedStudies int `json:"failed_studies,omitempty"`
}

const maxGaps = 100

// indexPage lists the next page of the archive, and indexes what is new in it. It gives way to new images.
// The progress advances only if the whole page is done, and the tally with each instance.
func (x *indexer) indexPage(ctx context.Context, plan Plan, progress *Progress, tally *pageTally) error {
	scope := archive.Scope{From: plan.From, To: plan.To, ExceptModalities: intake.OtherModalities}
	page, next, err := x.link.Archive.List(ctx, scope, progress.Cursor)
	if err != nil {
		return err
	}
	if err := x.recordGaps(ctx, page); err != nil {
		return err
	}
	if err := x.recordScreened(ctx, page); err != nil {
		return err
	}

	tally.listing.Store(&pageListing{instances: int64(len(page.Stored)), next: next})
	limiter := rate.NewLimiter(cmp.Or(rate.Limit(plan.Rate), rate.Inf), 1)
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(workersPerArchive())
	for _, instance := range page.Stored {
		workers.Go(func() error {
			task := record.Task{Event: event.Stored, Instance: instance, Live: plan.WriteReports}
			known, err := x.handleKnown(ctx, task)
			if err != nil {
				return err
			}
			if !known {
				if err := x.indexListed(ctx, task, limiter); err != nil {
					return err
				}
				tally.fetched.Add(1)
			}
			tally.checked.Add(1)
			return nil
		})
	}
	if err := workers.Wait(); err != nil {
		return err
	}

	progress.Listed += int64(len(page.Stored))
	progress.Fetched += tally.fetched.Load()
	progress.FailedStudies += page.FailedStudies
	progress.Cursor = next
	progress.Done = next == ""
	progress.Gaps = append(progress.Gaps, page.Incomplete...)
	progress.Gaps = progress.Gaps[:min(len(progress.Gaps), maxGaps)]
	return nil
}

func (x *indexer) indexListed(ctx context.Context, task record.Task, limiter *rate.Limiter) error {
	deadLetter, err := x.refusal(ctx, x.name, task.SOPInstanceUID, record.DeadLetter)
	if err != nil {
		return err
	}
	if deadLetter != nil && deadLetter.Task != nil && deadLetter.Task.Live {
		// The image failed when it was new, so its report and its routes are still due.
		task.Live = true
		task.Heard = deadLetter.Task.Heard
	}
	x.parts.Priority.WaitForLive(ctx)
	if err := limiter.Wait(ctx); err != nil {
		return err
	}
	return x.complete(ctx, task)
}

// reportListed gives an image that Akin already has its reports, if the listing asks for them.
func (x *indexer) reportListed(ctx context.Context, i *record.Instance, task record.Task) error {
	if !task.Live {
		return nil
	}
	x.parts.Priority.WaitForLive(ctx)
	defer x.parts.Priority.AcquireCore()()
	err := x.parts.Catalogue.MakeLive(ctx, i)
	if errors.Is(err, record.ErrNotFound) {
		return nil
	}
	return err
}

// handleKnown does what a listing asks of an instance that need not be fetched, and tells whether it is such a one.
func (x *indexer) handleKnown(ctx context.Context, task record.Task) (bool, error) {
	uid := task.SOPInstanceUID
	i, err := x.parts.Catalogue.Get(ctx, x.name, uid)
	if err == nil {
		return true, x.reportListed(ctx, i, task)
	}
	if !errors.Is(err, record.ErrNotFound) {
		return false, err
	}
	if x.screen(task.SOPClassUID) != nil {
		return true, nil
	}

	notForAkin, err := x.refusal(ctx, x.name, uid, record.Skipped, record.Screened)
	if notForAkin != nil || err != nil {
		return true, err
	}
	drawings, err := x.parts.Drawings.Drawings(ctx, record.DrawingSelection{Archive: x.name, ObjectUID: uid})
	if len(drawings) > 0 || err != nil {
		return true, err
	}
	text, err := x.textOf(ctx, x.name, uid)
	if text != nil || err != nil {
		return true, err
	}
	ownReport, err := x.parts.Store.Report(ctx, x.name, uid)
	if errors.Is(err, record.ErrNotFound) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return true, x.ownReportStored(ctx, ownReport)
}
