package audit

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"time"

	"example.com/akin/sidecar/access/audit/atna"
	"example.com/akin/sidecar/internal/background"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// The table of entries is itself the queue for syslog, so no request does any work for it. Transactions run one after
// another, so the entries' IDs are in the order of their commits, and the last ID that was sent says what is left.

const (
	syslogEvery = time.Second
	// syslogBatch is how many entries share a connection. A failure repeats no more than these.
	syslogBatch = 1000
	// longestChange is the time after which a change that has not ended is taken to have been cut off.
	longestChange = 7 * 24 * time.Hour

	syslogScope  = "syslog"
	progressNote = "progress"
	faultNote    = "fault"
)

// progress says which entries the syslog receiver has.
type progress struct {
	// LastID is that of the last entry that was sent.
	LastID int64 `json:"last_id"`
	Sent   int   `json:"sent"`
	// Unfinished has the time of each change that was sent before its end, by its ID. It is sent again once it ends.
	Unfinished map[int64]time.Time `json:"unfinished"`
}

func (l *Log) progress(ctx context.Context) (progress, error) {
	p := progress{Unfinished: map[int64]time.Time{}}
	_, err := l.store.Notes(syslogScope).Get(ctx, progressNote, &p)
	return p, err
}

// SendToSyslog sends the entries to the configured receiver until ctx ends. Run it on one node at a time.
func (l *Log) SendToSyslog(ctx context.Context, log *slog.Logger) {
	step := func(ctx context.Context) (time.Duration, error) {
		pause, err := l.sendBatch(ctx)
		return pause, errors.Join(err, l.noteFault(ctx, err))
	}
	background.NewMonitor(log).Repeat(ctx, "sending the audit log to syslog", nil, step)
}

func (l *Log) sendBatch(ctx context.Context) (pause time.Duration, err error) {
	p, err := l.progress(ctx)
	if err != nil {
		return 0, err
	}
	unfinished := slices.Collect(maps.Keys(p.Unfinished))
	entries, err := l.store.AuditToSend(ctx, p.LastID, unfinished, syslogBatch)
	if err != nil || len(entries) == 0 {
		return syslogEvery, err
	}
	if err := atna.Send(ctx, l.syslog, entries); err != nil {
		return 0, err
	}

	p.advance(entries)
	// What the receiver has is noted even during a stop, so that it is not sent again.
	err = l.store.Notes(syslogScope).Put(context.WithoutCancel(ctx), map[string]any{progressNote: p})
	if len(entries) < syslogBatch {
		return syslogEvery, err
	}
	return 0, err
}

// advance takes some entries for sent.
func (p *progress) advance(entries []*record.AuditEntry) {
	for _, e := range entries {
		if e.ID > p.LastID {
			p.LastID = e.ID
			p.Sent++
		}
		if e.Status == 0 {
			p.Unfinished[e.ID] = e.At
		} else {
			delete(p.Unfinished, e.ID)
		}
	}
	maps.DeleteFunc(p.Unfinished, func(_ int64, at time.Time) bool { return time.Since(at) > longestChange })
}

// noteFault keeps the cause of the last failure, or "" for nil, where every node can read it.
func (l *Log) noteFault(ctx context.Context, failure error) error {
	fault := ""
	if failure != nil {
		fault = failure.Error()
	}
	noted, err := l.fault(ctx)
	if err != nil || noted == fault {
		return err
	}
	return l.store.Notes(syslogScope).Put(ctx, map[string]any{faultNote: fault})
}

func (l *Log) fault(ctx context.Context) (fault string, err error) {
	_, err = l.store.Notes(syslogScope).Get(ctx, faultNote, &fault)
	return fault, err
}

// SyslogStatus tells how far the syslog receiver has the log.
type SyslogStatus struct {
	store.AuditBacklog
	Sent int
	// Fault is why nothing can be sent now, or "".
	Fault string
}

// SyslogStatus returns nil if no receiver is configured.
func (l *Log) SyslogStatus(ctx context.Context) (*SyslogStatus, error) {
	if l.syslog == nil {
		return nil, nil
	}
	p, err := l.progress(ctx)
	if err != nil {
		return nil, err
	}
	backlog, err := l.store.AuditAfter(ctx, p.LastID)
	if err != nil {
		return nil, err
	}
	fault, err := l.fault(ctx)
	return &SyslogStatus{AuditBacklog: *backlog, Sent: p.Sent, Fault: fault}, err
}

// prune removes the entries from before a time, but none that the syslog receiver is still to get.
func (l *Log) prune(ctx context.Context, before time.Time) error {
	status, err := l.SyslogStatus(ctx)
	if err != nil {
		return err
	}
	if status != nil && status.Entries > 0 && status.Oldest.Before(before) {
		before = status.Oldest
	}
	return l.store.PruneAudit(ctx, before)
}
