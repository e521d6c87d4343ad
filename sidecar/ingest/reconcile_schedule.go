package ingest

import (
	"cmp"
	"context"
	"time"

	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/store"
)

// reconciliationHistory is what Akin remembers of an archive between reconciliations. It is stored as JSON.
type reconciliationHistory struct {
	// Since is the day before Akin first saw the archive, YYYYMMDD.
	Since string         `json:"since"`
	Last  Reconciliation `json:"last"`
}

// reconciliationNotes has the history of each archive under the archive's name, and [requestNote].
func reconciliationNotes(db *store.Store) store.Notes { return db.Notes("reconcile") }

// requestNote holds the time at which a reconciliation of every archive was asked for. No archive has this name.
const requestNote = "."

// RequestReconciliation makes the next server compare itself with every archive at once, as after a restore.
func RequestReconciliation(ctx context.Context, db *store.Store) error {
	return reconciliationNotes(db).Put(ctx, map[string]any{requestNote: time.Now()})
}

// history returns what is remembered of the archive. For an archive that is new to Akin, it starts the history.
func (r *Reconciler) history(ctx context.Context) (history reconciliationHistory, err error) {
	x := r.indexer
	known, err := reconciliationNotes(x.parts.Store).Get(ctx, x.name, &history)
	if known || err != nil {
		return history, err
	}

	// A feed starts this backfill at its first poll. Without one, it starts here.
	_, hasFeed := x.link.Archive.(archive.Feed)
	if !hasFeed && x.link.Config.Existing == config.ReportExisting {
		if err := r.backfiller.startForExisting(ctx); err != nil {
			return history, err
		}
	}
	history.Since = time.Now().AddDate(0, 0, -1).Format("20060102")
	history.Last.At = time.Now().UTC()
	return history, r.saveHistory(ctx, history)
}

func (r *Reconciler) saveHistory(ctx context.Context, history reconciliationHistory) error {
	return reconciliationNotes(r.indexer.parts.Store).Put(ctx, map[string]any{r.indexer.name: history})
}

// run reconciles at the archive's interval, until ctx ends.
func (r *Reconciler) run(ctx context.Context) {
	r.indexer.link.Monitor.Repeat(ctx, "reconciliation schedule", nil, r.reconcileIfDue)
}

func (r *Reconciler) reconcileIfDue(ctx context.Context) (time.Duration, error) {
	x := r.indexer
	history, err := r.history(ctx)
	if err != nil {
		return 0, err
	}
	var requested time.Time
	if _, err := reconciliationNotes(x.parts.Store).Get(ctx, requestNote, &requested); err != nil {
		return 0, err
	}

	interval := x.link.Config.ReconcileEvery.Duration
	if wait := untilReconciliation(time.Now(), history.Last.At, requested, interval); wait > 0 {
		return wait, nil
	}
	if _, err := r.reconcile(ctx, false); err != nil {
		// The failure shows as a fault of its own, and a reconciliation is too heavy to repeat at once.
		return min(cmp.Or(interval, time.Hour), time.Hour), nil
	}
	return 0, nil
}

// untilReconciliation returns how long to wait before looking again, or 0 if a reconciliation is due.
// An interval of 0 means that one is due only on request.
func untilReconciliation(now, last, requested time.Time, interval time.Duration) time.Duration {
	switch {
	case requested.After(last):
		return 0
	case interval == 0:
		return time.Hour
	}
	return max(last.Add(interval).Sub(now), 0)
}
