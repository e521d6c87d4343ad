// Package audit keeps the record of who saw or changed which patient's data.
//
// A change is on disk before it is made. A look waits in memory for well under a
// second, so that no search waits for the disk.
package audit

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"example.com/akin/sidecar/store"
)

const (
	// Small batches keep a core busy for less time than a search takes.
	flushEvery = 200 * time.Millisecond
	pruneEvery = time.Hour
	// maxWaiting bounds the memory that entries take while the database refuses them.
	maxWaiting = 50_000
	// batch is how many entries share a transaction, during which the pipeline cannot write.
	batch = 200
)

// ErrBacklog tells that too many entries wait for the database. Nothing more may be shown until they are written.
var ErrBacklog = errors.New("too many entries wait for the database")

// Log is an open audit log.
type Log struct {
	store   *store.Store
	stop    context.CancelFunc
	running sync.WaitGroup

	writing sync.Mutex // one writer at a time keeps the entries in order
	mu      sync.Mutex
	waiting []*store.AuditEntry
}

// Open starts to write in the background, and to remove entries older than keep, unless that is 0.
func Open(db *store.Store, keep time.Duration, log *slog.Logger) *Log {
	ctx, stop := context.WithCancel(context.Background())
	l := &Log{store: db, stop: stop}
	repeat := func(every time.Duration, activity string, work func() error) {
		for failing := false; ctx.Err() == nil; {
			err := work()
			if err != nil && !failing && ctx.Err() == nil {
				log.Error(activity+" is failing; Akin keeps trying", "error", err)
			}
			failing = err != nil
			select {
			case <-time.After(every):
			case <-ctx.Done():
			}
		}
	}
	l.running.Go(func() { repeat(flushEvery, "writing the audit log", l.Flush) })
	if keep > 0 {
		l.running.Go(func() {
			repeat(pruneEvery, "pruning the audit log", func() error { return db.PruneAudit(ctx, time.Now().Add(-keep)) })
		})
	}
	return l
}

// Close writes what is waiting.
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
func (l *Log) Add(e *store.AuditEntry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.waiting = append(l.waiting, e)
}

// Write returns once an entry is on disk, after those that were waiting. Writing or adding it again completes it.
func (l *Log) Write(e *store.AuditEntry) error { return l.flush(e) }

// Flush writes what is waiting.
func (l *Log) Flush() error { return l.flush() }

// flush takes no context: a caller who hangs up must not take the entry along.
func (l *Log) flush(last ...*store.AuditEntry) error {
	l.writing.Lock()
	defer l.writing.Unlock()
	l.mu.Lock()
	entries := slices.Concat(l.waiting, last)
	l.mu.Unlock()
	left := len(entries) - len(last)
	for some := range slices.Chunk(entries, batch) {
		if err := l.store.SaveAudit(context.Background(), some); err != nil {
			return err
		}
		written := min(len(some), left)
		left -= written
		l.mu.Lock()
		l.waiting = slices.Delete(l.waiting, 0, written)
		l.mu.Unlock()
	}
	return nil
}
