package pipeline

import (
	"context"
	"errors"
	"time"

	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/catalogue"
)

// An object waits ever longer between attempts. An archive that is down is
// probed more often, so that work resumes soon after it returns.
const (
	longestRetry = 5 * time.Minute
	longestProbe = 5 * time.Second
	pingTimeout  = 15 * time.Second
)

// backoff doubles from one second with each attempt, counted from 1.
func backoff(attempt int, longest time.Duration) time.Duration {
	return min(time.Second<<min(attempt-1, 20), longest)
}

// sleep waits, or is woken, and tells whether to go on.
func sleep(ctx context.Context, d time.Duration, wake <-chan struct{}) bool {
	select {
	case <-time.After(d):
	case <-wake:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// repeat runs step until ctx ends. It pauses as step says, or until the bell rings, and backs off while step fails.
func (l *Lane) repeat(ctx context.Context, activity string, step func() (time.Duration, error), bell *catalogue.Bell) {
	for failures := 0; ; {
		var wake <-chan struct{}
		if bell != nil {
			wake = bell.Next()
		}
		pause, err := step()
		if ctx.Err() != nil {
			return
		}
		l.note(activity, err)
		if err == nil {
			failures = 0
		} else {
			failures++
			pause, wake = backoff(failures, longestProbe), nil
		}
		if !sleep(ctx, pause, wake) {
			return
		}
	}
}

// note keeps the state of an activity for [Lane.Faults], and logs when it changes.
func (l *Lane) note(activity string, err error) {
	if err == nil {
		if _, failed := l.faults.LoadAndDelete(activity); failed {
			l.log.Info(activity + " works again")
		}
	} else if _, failed := l.faults.Swap(activity, err.Error()); !failed {
		l.log.Warn(activity+" is failing; Akin keeps trying", "error", err)
	}
}

// Faults returns the last error of each activity that is failing now.
func (l *Lane) Faults() map[string]string {
	faults := map[string]string{}
	for activity, cause := range l.faults.Range {
		faults[activity.(string)] = cause.(string)
	}
	return faults
}

// Ping returns nil if the archive answers.
func (l *Lane) Ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	return l.archive.Ping(ctx)
}

// archiveFault is the failure of a request about one object, while the archive as a whole answers.
type archiveFault struct{ error }

func (f archiveFault) Unwrap() error { return f.error }

// exhausted tells whether to give the object up after so many attempts.
func (f archiveFault) exhausted(attempts int) bool { return attempts >= archive.Patience(f.error) }

// ownFault is a failure of Akin's database or spool in the course of a request. It costs the object no attempt.
type ownFault struct{ error }

// ask makes a request of the archive, and sits out any outage. So an outage
// costs an object none of its attempts. The error is an archiveFault, one of Akin's own, or that of ctx.
func (l *Lane) ask(ctx context.Context, request func() error) error {
	for probes := 0; ; {
		err := request()
		if err == nil {
			l.note("connection", nil)
			return nil
		}
		if own, ok := errors.AsType[ownFault](err); ok {
			return own.error
		}
		before := probes
		for down := l.Ping(ctx); down != nil; down = l.Ping(ctx) {
			probes++
			if ctx.Err() == nil {
				l.note("connection", down)
			}
			if !sleep(ctx, backoff(probes, longestProbe), nil) {
				return ctx.Err()
			}
		}
		l.note("connection", nil)
		if probes == before {
			return archiveFault{err}
		}
	}
}
