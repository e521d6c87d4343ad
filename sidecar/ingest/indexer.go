package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/internal/background"
	"example.com/akin/sidecar/outbox/report"
	"example.com/akin/sidecar/record"
)

// indexer does the tasks for one archive. A task is only a hint: the indexer asks the archive for the present state
// of the instance, and brings the catalogue in line with that.
type indexer struct {
	*Ingest
	link *archive.Link
	// name is the archive's.
	name string
	// originalsDue is raised when it may be time to ask the archive about a pushed object.
	originalsDue *background.Signal
	stall        stallFault
}

// unusableError is a failure that fetching the same bytes again cannot mend.
type unusableError struct{ error }

func (u unusableError) Unwrap() error { return u.error }

// attempt does a task for the nth time. It returns nil once the task is done or its refusal is recorded.
// After an error, the task should be attempted again.
func (x *indexer) attempt(ctx context.Context, task record.Task, n int) error {
	err := x.do(ctx, task)
	subject := cmp.Or(task.SOPInstanceUID, task.ArchiveID)
	if note, ok := errors.AsType[revocationNote](err); ok {
		if err := x.indexRestored(ctx, task, note); err != nil {
			return err
		}
	}

	if errors.Is(err, archive.ErrAbsent) && n == archive.Forever {
		return x.giveUpAbsent(ctx, task)
	}
	if err == nil && task.Event == event.Deleted {
		// The object is not in the archive, so an earlier failure with it no longer matters.
		return x.clearDeadLetter(ctx, subject)
	}
	if isFinal(err, n) {
		return x.refuse(ctx, subject, &task, err)
	}
	return err
}

// isFinal tells that a task which has failed so many times is not worth another attempt.
func isFinal(err error, attempts int) bool {
	_, unusable := errors.AsType[unusableError](err)
	_, blocked := errors.AsType[record.Blocked](err)
	fault, archivesFault := errors.AsType[archive.ObjectError](err)
	return unusable || blocked || (archivesFault && fault.Final(attempts))
}

// attemptsWithoutQueue is how often a task that no queue will deliver again is tried before its last attempt.
const attemptsWithoutQueue = 3

// complete does a task that no queue will deliver again, at the archive's pace. After a few attempts it becomes a
// dead letter, so that the listing that it is from can go on.
func (x *indexer) complete(ctx context.Context, task record.Task) error {
	if err := (event.Event{Kind: task.Event, Instance: task.Instance}).Validate(); err != nil {
		return x.refuse(ctx, fmt.Sprintf("listed %.64q", task.SOPInstanceUID), nil, err)
	}
	task.Paced = true
	for n := 1; ; n++ {
		err := x.attempt(ctx, task, n)
		if _, archivesFault := errors.AsType[archive.ObjectError](err); !archivesFault {
			return err
		}
		if n == attemptsWithoutQueue {
			return x.attempt(ctx, task, archive.Forever)
		}
		if !background.Sleep(ctx, background.Backoff(n, background.LongestProbe), nil) {
			return ctx.Err()
		}
	}
}

// completeIfHeld is complete, but does nothing if the archive denies having the instance.
func (x *indexer) completeIfHeld(ctx context.Context, task record.Task) error {
	held, err := x.holds(ctx, task.Instance)
	if _, archivesFault := errors.AsType[archive.ObjectError](err); err != nil && !archivesFault {
		return err
	}
	if !held {
		return nil
	}
	return x.complete(ctx, task)
}

func (x *indexer) do(ctx context.Context, task record.Task) error {
	if task.SOPInstanceUID == "" {
		// Orthanc tells of a deletion by its own ID alone.
		uid, err := x.imageOfDeletion(ctx, task.ArchiveID)
		if err != nil {
			return err
		}
		if uid == "" {
			return x.removeDrawingsIfGone(ctx, record.DrawingSelection{ArchiveID: task.ArchiveID})
		}
		task.SOPInstanceUID = uid
	}

	// The lock lasts from asking the archive to saving its answer. Otherwise a slow fetch could bring a deleted image
	// back. It is always taken before the catalogue's lock of the image.
	ctx, unlock, err := x.parts.Store.Locks().Lock(ctx, "fetch "+x.name+" "+task.SOPInstanceUID)
	if err != nil {
		return err
	}
	defer unlock()

	if task.Event == event.Deleted {
		return x.handleDeletion(ctx, task)
	}
	if err := x.index(ctx, task); err != nil {
		return err
	}
	return x.removeIfOvertaken(ctx, task)
}

func (x *indexer) ownImages() record.Filter { return record.Filter{Archives: []string{x.name}} }

// screen returns an [intake.Skip] if no object of a SOP class can be for Akin, so that it need not be fetched.
func (x *indexer) screen(sopClass string) error {
	if x.link.Config.WriteReports && report.HasClass(sopClass) {
		// It may be one of Akin's own reports.
		return nil
	}
	if x.wantsTextOf(sopClass) {
		return nil
	}
	return x.parts.Config.Intake.Screen(sopClass)
}
