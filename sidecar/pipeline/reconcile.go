package pipeline

import (
	"cmp"
	"context"
	"errors"
	"math"
	"time"

	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/store"
)

// Reconciliation is what a comparison with the archive found that events had missed.
type Reconciliation struct {
	At        time.Time `json:"at"`
	Checked   int       `json:"checked" doc:"The images and markings that the archive was asked about"`
	Removed   int       `json:"removed"`
	Refetched int       `json:"refetched" doc:"Those whose study now has another patient ID or name"`
	Found     int64     `json:"found" doc:"The objects that were new to Akin"`
}

// schedule is what a lane remembers between reconciliations.
type schedule struct {
	// Since is the day before Akin first saw the archive, YYYYMMDD.
	Since string         `json:"since"`
	Last  Reconciliation `json:"last"`
}

const (
	reconcileNotes = "reconcile"
	// soonNote is the time since which every archive is due, whatever its interval. No archive has its name.
	soonNote = "."
)

// ReconcileSoon makes the next server compare itself with every archive at once.
func ReconcileSoon(ctx context.Context, db *store.Store) error {
	return db.Notes(reconcileNotes).Put(ctx, map[string]any{soonNote: time.Now()})
}

func (l *Lane) schedule(ctx context.Context) (s schedule, err error) {
	notes := l.catalogue.Store.Notes(reconcileNotes)
	if known, err := notes.Get(ctx, l.cfg.Name, &s); known || err != nil {
		return s, err
	}
	if _, polled := l.archive.(archive.Feed); !polled && l.cfg.Existing == config.ReportExisting { // no feed will tell of first contact
		if err := l.backfillExisting(ctx); err != nil {
			return s, err
		}
	}
	s = schedule{Since: time.Now().AddDate(0, 0, -1).Format("20060102"), Last: Reconciliation{At: time.Now().UTC()}}
	return s, notes.Put(ctx, map[string]any{l.cfg.Name: s})
}

// keepReconciled reconciles at the archive's interval until ctx ends.
func (l *Lane) keepReconciled(ctx context.Context) {
	l.repeat(ctx, "reconciliation schedule", func() (time.Duration, error) {
		s, err := l.schedule(ctx)
		var soon time.Time
		if err == nil {
			_, err = l.catalogue.Store.Notes(reconcileNotes).Get(ctx, soonNote, &soon)
		}
		every := l.cfg.ReconcileEvery.Duration
		if wait := time.Until(s.Last.At.Add(every)); err != nil || (!soon.After(s.Last.At) && (wait > 0 || every == 0)) {
			return cmp.Or(max(wait, 0), time.Hour), err
		}
		if _, err := l.reconcile(ctx, false, l.unaskedRate()); err != nil && ctx.Err() == nil {
			return min(cmp.Or(every, time.Hour), time.Hour), nil // it shows as a fault, and is too heavy to repeat at once
		}
		return 0, nil
	}, nil)
}

// Reconcile compares the catalogue with the archive now. Unless trusted, it
// removes nothing when the archive denies so much that it may be the wrong one,
// or be half restored.
func (l *Lane) Reconcile(ctx context.Context, trusted bool) (Reconciliation, error) {
	if err := l.Ping(ctx); err != nil {
		return Reconciliation{}, Unreachable{l.cfg.Name, err}
	}
	if l.Bus == nil {
		l.pollAlone(ctx)
	}
	return l.reconcile(ctx, trusted, 0)
}

func (l *Lane) reconcile(ctx context.Context, trusted bool, perSecond float64) (result Reconciliation, err error) {
	defer func() {
		if ctx.Err() == nil {
			l.note("reconciliation", err)
		}
	}()
	s, err := l.schedule(ctx)
	if err != nil {
		return result, err
	}
	roll := &rollCall{Lane: l, pace: limiter(5 * perSecond)} // a query is lighter than a fetch
	if err := roll.call(ctx); err != nil {
		return result, err
	}
	result = Reconciliation{Checked: roll.checked, Refetched: roll.refetched}
	suspect := roll.suspect()
	if trusted || suspect == nil {
		for _, instance := range roll.absent {
			if err := l.insist(ctx, store.Work{Kind: event.Deleted, Instance: instance}); err != nil {
				return result, err
			}
		}
		result.Removed, suspect = len(roll.absent), nil
	}

	plan := Plan{Rate: perSecond}
	if l.cfg.Existing == config.IgnoreExisting {
		plan.From = s.Since
	} else if l.cfg.Kind == config.DICOMweb || l.cfg.Kind == config.DIMSE {
		plan.From = "19000101" // no query picks the undated studies, and searching past a cap for them is a job for a backfill
	}
	job, err := l.Backfill(ctx)
	if err != nil {
		return result, err
	}
	var progress Progress
	for progress.Done = job != nil && !job.Done; !progress.Done; { // a backfill is not overtaken
		if err := l.walkPage(ctx, plan, &progress); err != nil {
			return result, err
		}
	}
	result.Found, result.At = progress.Fetched, time.Now().UTC()
	if result.Removed+result.Refetched+int(result.Found) > 0 {
		l.log.Info("reconciled", "removed", result.Removed, "refetched", result.Refetched, "found", result.Found)
	}
	s.Last = result
	return result, errors.Join(suspect, l.catalogue.Store.Notes(reconcileNotes).Put(ctx, map[string]any{l.cfg.Name: s}))
}

// OrphanedReports returns up to limit of Akin's reports that the archive still holds, although their images have gone.
func (l *Lane) OrphanedReports(ctx context.Context, limit int) (orphans []*store.Report, err error) {
	db := l.catalogue.Store
	candidates, err := db.OrphanedReports(ctx, l.cfg.Name, math.MaxInt32)
	for _, report := range candidates {
		if len(orphans) == limit {
			break
		}
		held, err := l.archive.Holds(ctx, report.Instance)
		if err != nil {
			return nil, Unreachable{l.cfg.Name, err}
		}
		if held {
			orphans = append(orphans, report)
		}
	}
	return orphans, err
}
