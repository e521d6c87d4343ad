package outbox

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"example.com/akin/sidecar/internal/background"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

const (
	// longestRound is how long a sender goes on with one batch. It then records what it has sent in one transaction,
	// and looks for more urgent work. So this bounds both what a crash repeats and how long bulk work delays the rest.
	longestRound = 50 * time.Millisecond
	// recordTimeout is how long a sender may take to record what it has sent, even once it is told to stop.
	recordTimeout = 30 * time.Second
	// faultsScope names the notes that have the cause of each destination's outage, for every node to read.
	faultsScope = "destination faults"
)

// Deliver sends what is queued for a destination, until ctx ends. Run it on one node at a time.
func (o *Outbox) Deliver(ctx context.Context, to Destination, log *slog.Logger) {
	s := o.newSender(to, log)
	for {
		queued := o.queued.Next()
		pause, err := s.round(ctx, time.Now())
		if ctx.Err() != nil {
			return
		}
		if err != nil {
			s.log.Warn("the queue of deliveries cannot be read or written; Akin keeps trying", "error", err)
			pause = background.LongestProbe
		}
		if err != nil || s.outages > 0 {
			// New work does not end a back-off.
			queued = nil
		}
		if !background.Sleep(ctx, pause, queued) {
			return
		}
	}
}

// DeliverDue sends a destination what is due at a time, and returns once that is done or an attempt ends in an outage.
func (o *Outbox) DeliverDue(ctx context.Context, to Destination, now time.Time, log *slog.Logger) error {
	s := o.newSender(to, log)
	for {
		pause, err := s.round(ctx, now)
		if err != nil || pause > 0 {
			return err
		}
	}
}

// sender works off the queue of one destination.
type sender struct {
	db  *store.Store
	to  Destination
	log *slog.Logger
	// outages counts the attempts in a row that have ended in an outage.
	outages int
	// fault is the cause of the present outage as it is stored, or "". It is nil until it has been read.
	fault *string
}

func (o *Outbox) newSender(to Destination, log *slog.Logger) *sender {
	return &sender{db: o.db, to: to, log: log.With("destination", to.Name())}
}

// outcome records how an attempt went.
type outcome func(context.Context, *store.Tx) error

// round sends one batch, and returns how long to pause before the next.
func (s *sender) round(ctx context.Context, now time.Time) (time.Duration, error) {
	due, err := s.db.DueDeliveries(ctx, s.to.Name(), now)
	if err != nil {
		return 0, err
	}
	if len(due) == 0 {
		return idlePause, s.clearFaultIfNothingWaits(ctx)
	}

	var outcomes []outcome
	var pause time.Duration
	var outage error
	began := time.Now()
	for _, d := range due {
		sendErr := s.to.Send(ctx, d)
		if sendErr != nil && ctx.Err() != nil {
			break
		}
		if isOutage(sendErr) {
			outage = sendErr
			pause = s.backOff(outage)
			outcomes = append(outcomes, s.afterOutage(d, outage, now.Add(time.Since(began)+pause)))
			break
		}
		outcomes = append(outcomes, s.afterAnswer(d, sendErr, now.Add(time.Since(began))))
		// What must be sent only once is recorded at once.
		if d.OnceKey != "" || time.Since(began) > longestRound {
			break
		}
	}

	if err := s.record(ctx, outcomes); err != nil {
		return 0, err
	}
	switch {
	case outage != nil:
		return pause, s.setFault(ctx, outage.Error())
	case s.outages == 0:
		return 0, s.setFault(ctx, "")
	}
	return 0, nil
}

func isOutage(err error) bool {
	_, postponed := errors.AsType[Postponed](err)
	_, refused := errors.AsType[Refused](err)
	return err != nil && !postponed && !refused && !errors.Is(err, ErrObsolete)
}

// backOff counts an outage, and returns how long to leave the destination alone.
func (s *sender) backOff(outage error) time.Duration {
	s.outages++
	pause := background.Backoff(s.outages, background.LongestProbe)
	if busy, ok := errors.AsType[Busy](outage); ok {
		return max(pause, busy.For)
	}
	return pause
}

// afterOutage lets other deliveries go first when the destination is next tried, since this one may be the cause.
// Each time that it ends a run of good attempts, it waits longer. An outage never makes it fail.
func (s *sender) afterOutage(d *record.Delivery, outage error, resumeAt time.Time) outcome {
	if s.outages == 1 {
		d.Attempts++
	}
	d.Error = outage.Error()
	retryAt := resumeAt.Add(longestRound)
	if d.Attempts > 1 {
		retryAt = resumeAt.Add(background.Backoff(d.Attempts-1, background.LongestRetry))
	}
	return func(ctx context.Context, tx *store.Tx) error { return tx.SaveAttempt(ctx, d, retryAt) }
}

// afterAnswer returns the outcome of an attempt that did not end in an outage.
func (s *sender) afterAnswer(d *record.Delivery, sendErr error, now time.Time) outcome {
	if errors.Is(sendErr, ErrObsolete) {
		return func(ctx context.Context, tx *store.Tx) error { return tx.DeleteDelivery(ctx, d.ID) }
	}
	if postponed, ok := errors.AsType[Postponed](sendErr); ok {
		d.Error = ""
		if postponed.Cause != nil {
			d.Error = postponed.Cause.Error()
		}
		retryAt := now.Add(max(postponed.For, time.Millisecond))
		return func(ctx context.Context, tx *store.Tx) error { return tx.SaveAttempt(ctx, d, retryAt) }
	}

	s.outages = 0
	refused, ok := errors.AsType[Refused](sendErr)
	if !ok {
		return func(ctx context.Context, tx *store.Tx) error { return tx.MarkDelivered(ctx, d) }
	}
	d.Attempts++
	d.Error = sendErr.Error()
	if d.Attempts >= refused.Attempts {
		d.State = record.Failed
	}
	s.log.Warn("the destination did not take a delivery",
		"archive", d.Archive, "image", d.ImageUID, "attempt", d.Attempts, "state", d.State, "error", sendErr)
	retryAt := now.Add(background.Backoff(d.Attempts, background.LongestRetry))
	return func(ctx context.Context, tx *store.Tx) error { return tx.SaveAttempt(ctx, d, retryAt) }
}

// record commits outcomes even if ctx has ended, so that stopping Akin repeats nothing.
func (s *sender) record(ctx context.Context, outcomes []outcome) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordTimeout)
	defer cancel()
	return s.db.Update(ctx, func(tx *store.Tx) error {
		for _, save := range outcomes {
			if err := save(ctx, tx); err != nil {
				return err
			}
		}
		return nil
	})
}

// clearFaultIfNothingWaits ends an outage that no attempt is left to disprove.
func (s *sender) clearFaultIfNothingWaits(ctx context.Context) error {
	if s.fault != nil && *s.fault == "" {
		return nil
	}
	waiting, err := s.db.HasPendingDeliveries(ctx, s.to.Name())
	if err != nil || waiting {
		return err
	}
	s.outages = 0
	return s.setFault(ctx, "")
}

// setFault stores the cause of an outage, or "" at its end, and logs when one begins and ends.
func (s *sender) setFault(ctx context.Context, cause string) error {
	notes := s.db.Notes(faultsScope)
	if s.fault == nil {
		var stored string
		if _, err := notes.Get(ctx, s.to.Name(), &stored); err != nil {
			return err
		}
		s.fault = &stored
	}
	if *s.fault == cause {
		return nil
	}

	var note any = cause
	switch {
	case cause == "":
		note = nil
		s.log.Info("the destination works again")
	case *s.fault == "":
		s.log.Warn("the destination is failing; Akin keeps trying", "error", cause)
	}
	if err := notes.Put(ctx, map[string]any{s.to.Name(): note}); err != nil {
		return err
	}
	s.fault = &cause
	return nil
}
