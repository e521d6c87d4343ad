package ingest

import (
	"context"
	"errors"
	"time"
)

// saveProgressEvery is how often a backfill's counts are saved within a page.
const saveProgressEvery = time.Second

// errBackfillChanged interrupts a page because an operator has changed the job.
var errBackfillChanged = errors.New("the backfill has been changed")

// Run does the archive's backfills as they are asked for, until ctx ends.
func (b *Backfiller) Run(ctx context.Context) {
	link := b.indexer.link
	meter := &backfillMeter{archive: link.Archive}
	link.Monitor.Repeat(ctx, "backfill", b.changed, func(ctx context.Context) (time.Duration, error) {
		changed := b.changed.Next()
		job, err := b.Latest(ctx)
		if err != nil || !job.running() {
			meter.reset()
			return time.Minute, err
		}
		err = b.doPage(ctx, job, meter, changed)
		if errors.Is(err, errBackfillChanged) {
			meter.reset()
			return 0, nil
		}
		return 0, err
	})
}

// doPage does the next page of a job, and saves its counts as they grow. A change of the job interrupts it.
func (b *Backfiller) doPage(ctx context.Context, job *Backfill, meter *backfillMeter, changed <-chan struct{}) error {
	pageCtx, interrupt := context.WithCancelCause(ctx)
	defer interrupt(nil)

	var tally pageTally
	afterPage := job.Progress
	ended := make(chan error, 1)
	go func() { ended <- b.indexer.indexPage(pageCtx, job.Plan, &afterPage, &tally) }()

	fetchedBefore := job.Fetched
	measure := func() {
		job.Fetched = fetchedBefore + tally.fetched.Load()
		meter.measure(pageCtx, job, &tally)
	}
	ticker := time.NewTicker(saveProgressEvery)
	defer ticker.Stop()
	for {
		select {
		case <-changed:
			interrupt(errBackfillChanged)
			changed = nil
		case <-ticker.C:
			measure()
			if err := b.saveProgress(ctx, job); err != nil {
				interrupt(err)
			}
		case pageErr := <-ended:
			measure()
			if pageErr == nil {
				job.Progress = afterPage
				job.Measured.PageListed = 0
				job.Measured.PageChecked = 0
			}
			saveErr := b.saveProgress(ctx, job)
			if cause := context.Cause(pageCtx); cause != nil {
				return cause
			}
			return errors.Join(pageErr, saveErr)
		}
	}
}

// saveProgress saves how far a job has come, unless another has replaced it. It returns errBackfillChanged if the job
// is not to go on as it is, since the signal of a change can be lost between two nodes.
func (b *Backfiller) saveProgress(ctx context.Context, job *Backfill) error {
	goesOn := false
	err := b.edit(ctx, func(latest *Backfill) (*Backfill, error) {
		if latest == nil || !latest.StartedAt.Equal(job.StartedAt) {
			return nil, nil
		}
		goesOn = latest.running() && latest.Plan == job.Plan
		latest.Progress = job.Progress
		latest.Measured = job.Measured
		return latest, nil
	})
	if err == nil && !goesOn {
		return errBackfillChanged
	}
	return err
}
