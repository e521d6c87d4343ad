package pipeline

import (
	"context"
	"errors"
	"math"

	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/intake"
	"example.com/akin/sidecar/store"
)

// refuse records why something was not indexed.
func (l *Lane) refuse(ctx context.Context, subject string, work *store.Work, cause error) error {
	_, skipped := errors.AsType[intake.Skip](cause)
	_, barred := errors.AsType[catalogue.Barred](cause)
	outcome := store.Skipped
	switch {
	case !skipped && !barred:
		outcome = store.Broken
		l.log.Warn("given up; see `akin failures list`", "subject", subject, "error", cause)
	case l.routing().Screen(work.SOPClassUID) != nil:
		outcome = store.Screened
	}
	return l.catalogue.Store.Refuse(ctx, store.Refusal{Archive: l.cfg.Name, Subject: subject, Outcome: outcome, Cause: cause.Error(), Work: work})
}

// failure returns the dead letter with a subject, or nil.
func (l *Lane) failure(ctx context.Context, subject string) (*store.Refusal, error) {
	found, err := l.catalogue.Store.Refusals(ctx, store.RefusalSelection{Archives: []string{l.cfg.Name}, Subject: subject, Outcomes: []store.Outcome{store.Broken}}, 1)
	return append(found, nil)[0], err
}

func (l *Lane) clearFailure(ctx context.Context, subject string) error {
	if failure, err := l.failure(ctx, subject); failure == nil {
		return err
	}
	return l.catalogue.Store.ClearRefusal(ctx, l.cfg.Name, subject)
}

// Retry gives the archive's dead letters one more attempt each, and puts its
// failed reports back in the outbox. A subject narrows it to one. It returns
// how many it took up; those that fail again stay on the list.
func (l *Lane) Retry(ctx context.Context, subject string) (n int, err error) {
	db, archives := l.catalogue.Store, []string{l.cfg.Name}
	refusals, err := db.Refusals(ctx, store.RefusalSelection{Archives: archives, Subject: subject, Outcomes: []store.Outcome{store.Broken}}, math.MaxInt32)
	if err != nil {
		return 0, err
	}
	for _, refusal := range refusals {
		if refusal.Work == nil {
			continue
		}
		if err := l.Ping(ctx); err != nil { // or the attempt would sit out the outage
			return n, Unreachable{l.cfg.Name, err}
		}
		if err := l.attempt(ctx, *refusal.Work, archive.Forever); err != nil {
			return n, err
		}
		n++
	}
	reports, err := db.FailedReports(ctx, archives, math.MaxInt32)
	if err != nil {
		return n, err
	}
	defer l.catalogue.ReportsDue.Ring()
	err = db.Update(ctx, func(tx *store.Tx) error {
		for _, report := range reports {
			if subject == "" || subject == report.SOPInstanceUID {
				if err := tx.Resend(ctx, report.ID); err != nil {
					return err
				}
				n++
			}
		}
		return nil
	})
	return n, err
}

// Unreachable reports an archive that does not answer.
type Unreachable struct {
	Archive string
	Cause   error
}

func (u Unreachable) Error() string {
	return "archive " + u.Archive + " does not answer: " + u.Cause.Error()
}
