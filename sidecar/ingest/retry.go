package ingest

import (
	"context"
	"math"
	"strings"
	"time"

	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/record"
)

// CanRetry tells whether another attempt could mend a failure. It could not for a malformed event, for example.
func CanRetry(failure *record.Refusal) bool {
	return failure.Task != nil || strings.HasPrefix(failure.Subject, FilePrefix)
}

// Retry gives the archive's dead letters one more attempt each, or only the one with a subject, even if that has been
// dismissed. It returns how many it took up. Those that fail again stay on the list.
func (l *Lane) Retry(ctx context.Context, subject string) (int, error) {
	x := l.indexer
	selection := record.RefusalSelection{Archives: []string{x.name}, Subject: subject}
	if subject != "" {
		selection.Outcomes = []record.Outcome{record.Dismissed}
		if _, err := x.parts.Store.ChangeOutcome(ctx, selection, record.DeadLetter); err != nil {
			return 0, err
		}
	}
	selection.Outcomes = []record.Outcome{record.DeadLetter, record.Damaged}
	deadLetters, err := x.Refusals(ctx, selection, math.MaxInt32)
	if err != nil {
		return 0, err
	}
	retried := 0
	for _, deadLetter := range deadLetters {
		if !CanRetry(deadLetter) {
			continue
		}
		if err := l.Link.CheckReachable(ctx); err != nil {
			return retried, err
		}
		if err := x.retry(ctx, deadLetter); err != nil {
			return retried, err
		}
		retried++
	}
	return retried, nil
}

func (x *indexer) retry(ctx context.Context, deadLetter *record.Refusal) error {
	if deadLetter.Task != nil {
		return x.attempt(ctx, *deadLetter.Task, archive.Forever)
	}
	return x.retryFile(ctx, strings.TrimPrefix(deadLetter.Subject, FilePrefix))
}

// retryFile reads a folder's file again, and indexes it if it has become readable.
func (x *indexer) retryFile(ctx context.Context, path string) error {
	file, err := archive.Reread(ctx, x.link.Archive, path)
	if err != nil {
		return err
	}
	if file.SOPInstanceUID != "" {
		task := record.Task{Event: event.Stored, Instance: file.Instance}
		if file.Live {
			// The file failed when it was new, so its report and its routes are still due.
			task.Live = true
			task.Heard = time.Now()
		}
		if err := x.attempt(ctx, task, archive.Forever); err != nil {
			return err
		}
	}
	return x.recordUnreadable(ctx, map[string]error{path: file.Unreadable})
}
