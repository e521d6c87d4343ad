package ingest

import (
	"context"
	"errors"
	"fmt"
	"time"

	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// Reconciliation is what a comparison with the archive found that events had missed. It is stored as JSON.
type Reconciliation struct {
	At time.Time `json:"at"`
	// Checked counts the images and drawings that the archive was asked about.
	Checked int `json:"checked"`
	Removed int `json:"removed"`
	// Refetched counts the images whose study now has another patient ID or name, or whose charset has changed.
	Refetched int `json:"refetched"`
	// Found counts the objects that were new to Akin.
	Found int64 `json:"found"`
}

// Reconciler compares the catalogue with one archive, and mends what events have missed.
type Reconciler struct {
	indexer    *indexer
	backfiller *Backfiller
	feed       *feed
}

// Reconcile compares now. If the archive denies so much that it may be the wrong one, or be half restored, nothing is
// removed, unless trustDeletions is set. If any query fails, the rest is done and the error says so.
func (r *Reconciler) Reconcile(ctx context.Context, trustDeletions bool) (Reconciliation, error) {
	if err := r.indexer.link.CheckReachable(ctx); err != nil {
		return Reconciliation{}, err
	}
	if !r.indexer.Connected() {
		r.feed.readWithoutQueue(ctx)
	}
	return r.reconcile(ctx, trustDeletions)
}

// failures has the error of each archive's last reconciliation, under the archive's name. It is in the database, since
// any node may reconcile, and the next reconciliation may be a day and a restart away.
func (r *Reconciler) failures() store.Notes {
	return r.indexer.parts.Store.Notes("reconciliation failures")
}

// Failure returns why the last reconciliation failed, or "" if it did not.
func (r *Reconciler) Failure(ctx context.Context) (cause string, err error) {
	_, err = r.failures().Get(ctx, r.indexer.name, &cause)
	return cause, err
}

// reconcile compares, and keeps the outcome for [Reconciler.Failure].
func (r *Reconciler) reconcile(ctx context.Context, trustDeletions bool) (Reconciliation, error) {
	result, failure := r.compare(ctx, trustDeletions)
	if ctx.Err() != nil {
		return result, failure
	}
	cause := ""
	if failure != nil {
		cause = failure.Error()
		r.indexer.link.Log.Warn("a reconciliation has failed", "error", failure)
	}
	saveErr := r.failures().Put(ctx, map[string]any{r.indexer.name: cause})
	return result, errors.Join(failure, saveErr)
}

// compare does one reconciliation, at the archive's pace.
func (r *Reconciler) compare(ctx context.Context, trustDeletions bool) (result Reconciliation, err error) {
	x := r.indexer
	history, err := r.history(ctx)
	if err != nil {
		return result, err
	}

	check := &presenceCheck{indexer: x}
	if err := check.run(ctx); err != nil {
		return result, err
	}
	unanswered := check.failure()
	if unanswered != nil && check.checked == 0 {
		// Nothing was compared, so the reconciliation is still due.
		return result, unanswered
	}
	result.Checked = check.checked
	result.Refetched = check.refetched

	var doubt error
	if !trustDeletions {
		doubt = check.doubt()
	}
	if doubt == nil {
		for _, instance := range check.absent {
			if err := x.complete(ctx, record.Task{Event: event.Deleted, Instance: instance}); err != nil {
				return result, err
			}
		}
		result.Removed = len(check.absent)
		if err := check.checkSentReports(ctx); err != nil {
			return result, err
		}
	}

	listing, err := r.indexMissed(ctx, history)
	if err != nil {
		return result, err
	}
	result.Found = listing.Fetched
	result.At = time.Now().UTC()
	if result.Removed > 0 || result.Refetched > 0 || result.Found > 0 {
		x.link.Log.Info("reconciled", "removed", result.Removed, "refetched", result.Refetched, "found", result.Found)
	}
	history.Last = result
	saveErr := r.saveHistory(ctx, history)
	return result, errors.Join(doubt, unanswered, r.listingFailure(listing), saveErr)
}

// listingFailure returns an error if the archive has failed to list the instances of any study.
func (r *Reconciler) listingFailure(listing Progress) error {
	if listing.FailedStudies == 0 {
		return nil
	}
	const format = "%d studies could not be listed, so Akin may lack their images; the log has their UIDs"
	return archive.UnreachableError{Archive: r.indexer.name, Cause: fmt.Errorf(format, listing.FailedStudies)}
}

// indexMissed lists the archive, and indexes what Akin has not heard of.
// It leaves that to a backfill that is running or paused.
func (r *Reconciler) indexMissed(ctx context.Context, history reconciliationHistory) (progress Progress, err error) {
	backfill, err := r.backfiller.Latest(ctx)
	if err != nil || backfill.unfinished() {
		return progress, err
	}

	var plan Plan
	switch cfg := r.indexer.link.Config; {
	case r.backfiller.leavesExistingOut(backfill):
		plan.From = history.Since
	case cfg.Kind == config.DICOMweb || cfg.Kind == config.DIMSE:
		// This leaves out the undated studies. No query picks them alone, and searching for them in an archive that caps
		// its answers is a job for a backfill.
		plan.From = "19000101"
	}
	for !progress.Done {
		if err := r.indexer.indexPage(ctx, plan, &progress, new(pageTally)); err != nil {
			return progress, err
		}
	}
	return progress, nil
}
