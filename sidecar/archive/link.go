package archive

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/internal/background"
)

// Link is an archive as the running service uses it, for fetching and for sending alike.
// It waits out the archive's outages, and knows what is failing.
type Link struct {
	Archive Archive
	Config  *config.Archive
	Monitor *background.Monitor
	// Log names the archive in every line.
	Log *slog.Logger
	// LeadersFaults returns the faults of the node that polls the archive and sends its reports.
	// It is nil on one machine, where those are the Monitor's.
	LeadersFaults func(context.Context) (map[string]string, error)

	// pace is shared by all the work on the archive that nobody waits for.
	pace Pace
	// probing tells that [Link.Probe] is running, and so will end the fault of an outage.
	probing     atomic.Bool
	failedPings atomic.Int64
	// lastAnswer is when the archive last answered a request. It is nil if a ping has failed since.
	lastAnswer atomic.Pointer[time.Time]
}

// NewLink returns the link to an archive, without contacting it.
func NewLink(a Archive, cfg *config.Archive, log *slog.Logger) *Link {
	log = log.With("archive", cfg.Name)
	return &Link{Archive: a, Config: cfg, Monitor: background.NewMonitor(log), Log: log}
}

// ObjectError is the failure of a request about one object, while the archive as a whole answers.
type ObjectError struct{ error }

func (e ObjectError) Unwrap() error { return e.error }

// Final tells whether to give the object up, after so many attempts.
func (e ObjectError) Final(attempts int) bool { return attempts >= RetryLimit(e.error) }

// localError is a failure of Akin's own database or disk in the course of a request.
type localError struct{ error }

// LocalError marks an error within [Link.Request] as Akin's own, so that it is not held against the archive.
func LocalError(err error) error { return localError{err} }

// UnreachableError tells that an archive does not answer.
type UnreachableError struct {
	Archive string
	Cause   error
}

func (e UnreachableError) Error() string {
	return "archive " + e.Archive + " does not answer: " + e.Cause.Error()
}

// CheckReachable returns an [UnreachableError] unless the archive answers. Call it before a [Link.Request] that a
// person waits for, since that would wait for the outage to end.
func (l *Link) CheckReachable(ctx context.Context) error {
	if err := l.ping(ctx); err != nil {
		return UnreachableError{Archive: l.Config.Name, Cause: err}
	}
	return nil
}

// Outage returns why the archive did not answer when the node that sends its reports last asked, or "" if it did.
func (l *Link) Outage(ctx context.Context) (string, error) {
	if l.LeadersFaults == nil {
		return l.Monitor.Faults()[connectionActivity], nil
	}
	faults, err := l.LeadersFaults(ctx)
	return faults[connectionActivity], err
}

// WatchForOutage returns a function that tells whether the archive has been found to be down since this call.
// What the archive said before an outage may be of any age.
func (l *Link) WatchForOutage() (wasDown func() bool) {
	before := l.failedPings.Load()
	return func() bool { return l.failedPings.Load() != before }
}

// Request makes a request of the archive, and repeats it after any outage. So an outage costs an object none of its
// attempts. The error is an [ObjectError], the cause of a [LocalError], or that of ctx.
func (l *Link) Request(ctx context.Context, request func() error) error {
	for {
		err := request()
		if err == nil {
			l.noteAnswer()
			return nil
		}
		if local, ok := errors.AsType[localError](err); ok {
			return local.error
		}

		wasDown, waitErr := l.waitUntilReachable(ctx)
		if waitErr != nil {
			return waitErr
		}
		if !wasDown {
			// The archive answered at once, so the fault lies with this object.
			return ObjectError{err}
		}
	}
}

// RequestAtPace is [Link.Request] for work that nobody waits for. The request returns the size of its answer.
// Each attempt takes its own turn, so the wait for an outage to end does not count as a response time.
func (l *Link) RequestAtPace(ctx context.Context, request func() (size int, err error)) error {
	return l.Request(ctx, func() error { return l.pace.Do(ctx, request) })
}

// waitUntilReachable pings the archive until it answers, and tells whether any ping failed. The error is that of ctx.
func (l *Link) waitUntilReachable(ctx context.Context) (wasDown bool, err error) {
	for attempt := 1; ; attempt++ {
		outage := l.ping(ctx)
		if outage == nil {
			l.noteAnswer()
			return attempt > 1, nil
		}
		if ctx.Err() == nil {
			l.Monitor.Record(connectionActivity, l.noteOutage(outage))
		}
		if background.Sleep(ctx, background.Backoff(attempt, background.LongestProbe), nil) {
			continue
		}
		if !l.probing.Load() {
			// This node may never ask again, and would go on showing the fault. Any request that still waits restores it.
			l.Monitor.Forget(connectionActivity)
		}
		return true, ctx.Err()
	}
}
