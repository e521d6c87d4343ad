// Package audit keeps the record of who saw or changed which patient's data.
//
// The entry for a change is on disk before the change is made. The entry for a read waits in memory for well under a
// second, so that no search waits for the disk. A copy of each entry may then go to a syslog receiver.
//
// The command "akin audit" is something else: it lists the headers that the pixels contradict.
package audit

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

const (
	// flushEvery is short, because a small batch keeps a core busy for less time than a search takes.
	flushEvery = 200 * time.Millisecond
	pruneEvery = time.Hour
	// maxWaiting bounds the memory that entries take while the database refuses them.
	maxWaiting = 50_000
	// batchSize is how many entries share a transaction. Nothing else can write to the database meanwhile.
	batchSize = 200
)

// ErrBacklog tells that too many entries wait for the database. Nothing more may be shown until they are written.
var ErrBacklog = errors.New("too many entries wait for the database")

// Log is an open audit log.
type Log struct {
	store *store.Store
	// syslog is nil if no receiver is configured.
	syslog  *config.Syslog
	stop    context.CancelFunc
	running sync.WaitGroup

	// flushing lets one flush run at a time, which keeps the entries in order.
	flushing sync.Mutex

	// mu guards waiting.
	mu      sync.Mutex
	waiting []*record.AuditEntry
}

// Settings say how long the entries stay, and who else gets them. The zero value keeps them for ever.
type Settings struct {
	// Retention is the age at which an entry is removed, or 0 for never.
	Retention time.Duration
	// Syslog is the receiver of a copy, or nil.
	Syslog *config.Syslog
}

// Open starts to write in the background, and to remove old entries.
func Open(db *store.Store, settings Settings, log *slog.Logger) *Log {
	ctx, stop := context.WithCancel(context.Background())
	l := &Log{store: db, syslog: settings.Syslog, stop: stop}
	l.running.Go(func() { repeat(ctx, log, flushEvery, "writing the audit log", l.Flush) })
	if settings.Retention > 0 {
		prune := func() error { return l.prune(ctx, time.Now().Add(-settings.Retention)) }
		l.running.Go(func() { repeat(ctx, log, pruneEvery, "pruning the audit log", prune) })
	}
	return l
}

// repeat does some work at intervals until ctx ends. Of several failures in a row, it logs only the first.
func repeat(ctx context.Context, log *slog.Logger, interval time.Duration, activity string, work func() error) {
	failing := false
	for ctx.Err() == nil {
		err := work()
		if err != nil && !failing && ctx.Err() == nil {
			log.Error(activity+" is failing; Akin keeps trying", "error", err)
		}
		failing = err != nil
		select {
		case <-time.After(interval):
		case <-ctx.Done():
		}
	}
}

// Close stops the background work, and writes the entries that are waiting.
func (l *Log) Close() error {
	l.stop()
	l.running.Wait()
	return l.Flush()
}

// Check returns [ErrBacklog] if no more entries should be added.
func (l *Log) Check() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.waiting) >= maxWaiting {
		return ErrBacklog
	}
	return nil
}

// Add takes an entry, to be written soon. The caller must not use it again.
func (l *Log) Add(e *record.AuditEntry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.waiting = append(l.waiting, e)
}

// Write returns once an entry is on disk, after those that were waiting.
// The caller may then fill in the outcome, and write or add the same entry again to update it.
func (l *Log) Write(e *record.AuditEntry) error { return l.flush(e) }

// Flush writes the entries that are waiting.
func (l *Log) Flush() error { return l.flush() }

// flush writes the waiting entries, and then the extra ones. If it fails, only the former are tried again.
// It takes no context, because an entry must be written even if the client has disconnected.
func (l *Log) flush(extra ...*record.AuditEntry) error {
	l.flushing.Lock()
	defer l.flushing.Unlock()

	l.mu.Lock()
	stillWaiting := len(l.waiting)
	entries := slices.Concat(l.waiting, extra)
	l.mu.Unlock()

	for batch := range slices.Chunk(entries, batchSize) {
		if err := l.store.SaveAudit(context.Background(), batch); err != nil {
			return err
		}
		written := min(len(batch), stillWaiting)
		stillWaiting -= written
		l.mu.Lock()
		l.waiting = slices.Delete(l.waiting, 0, written)
		l.mu.Unlock()
	}
	return nil
}

// Read returns up to limit of the selected entries, newest first, including those that were still waiting.
func (l *Log) Read(ctx context.Context, selection record.AuditSelection, limit int) ([]*record.AuditEntry, error) {
	if err := l.Flush(); err != nil {
		return nil, err
	}
	return l.store.Audit(ctx, selection, limit)
}
