package archive

import (
	"context"
	"fmt"
	"time"
)

const pingTimeout = 15 * time.Second

// connectionActivity is the name under which an outage shows among an archive's faults.
const connectionActivity = "connection"

var errNoAnswer = fmt.Errorf("no answer within %s", pingTimeout)

// Probe pings the archive until ctx ends, so that an outage shows among its faults even while Akin has nothing to ask
// of it, or waits for an answer that never comes. An archive that has just answered a request is not pinged.
func (l *Link) Probe(ctx context.Context) {
	interval := l.Config.PingEvery.Duration
	if interval == 0 {
		return
	}
	l.probing.Store(true)
	defer l.probing.Store(false)
	l.Monitor.Repeat(ctx, connectionActivity, nil, func(ctx context.Context) (time.Duration, error) {
		if answered := l.lastAnswer.Load(); answered != nil && time.Since(*answered) < interval {
			return interval - time.Since(*answered), nil
		}
		// A call to a frozen file system ignores its deadline, so the fault cannot wait for the ping to return.
		overdue := time.AfterFunc(pingTimeout, func() { l.Monitor.Record(connectionActivity, l.noteOutage(errNoAnswer)) })
		err := l.ping(ctx)
		overdue.Stop()
		if err != nil {
			return 0, l.noteOutage(err)
		}
		return interval, nil
	})
}

func (l *Link) ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, pingTimeout, errNoAnswer)
	defer cancel()
	err := l.Archive.Ping(ctx)
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// noteAnswer ends the fault of the connection, and puts the next ping off.
func (l *Link) noteAnswer() {
	l.lastAnswer.Store(new(time.Now()))
	l.Monitor.Record(connectionActivity, nil)
}

// noteOutage counts a failed ping. It returns the fault as an operator sees it, with its remedy.
func (l *Link) noteOutage(cause error) error {
	l.lastAnswer.Store(nil)
	l.failedPings.Add(1)
	return fmt.Errorf("%w. Remedy: %s", cause, Remedy(l.Config.Kind, cause))
}
