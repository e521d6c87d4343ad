package ingest

import (
	"context"
	"errors"
	"time"

	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/record"
)

// screenedRetention is how long `akin failures list --skipped` remembers the objects that were never fetched.
const screenedRetention = 7 * 24 * time.Hour

// FilePrefix starts the subject of a refusal that is about a file in a folder archive, and not about an instance.
const FilePrefix = "file "

// Refusals returns up to limit records of what was heard of and not indexed, newest first.
func (in *Ingest) Refusals(
	ctx context.Context,
	selection record.RefusalSelection,
	limit int,
) ([]*record.Refusal, error) {
	return in.parts.Store.Refusals(ctx, selection, limit)
}

// SkipReasons counts the skipped objects of some archives by reason. It returns up to limit reasons, the commonest
// first. A nil list means all archives.
func (in *Ingest) SkipReasons(ctx context.Context, archives []string, limit int) ([]*record.ReasonCount, error) {
	selection := record.RefusalSelection{Archives: archives, Outcomes: record.SkippedOutcomes}
	return in.parts.Store.RefusalReasons(ctx, selection, limit)
}

// Dismiss takes the dead letters with a subject off the list of failures, and returns how many there were.
// They come back if they fail in another way, or if they are retried by their subject.
func (in *Ingest) Dismiss(ctx context.Context, archives []string, subject string) (int, error) {
	selection := record.RefusalSelection{
		Archives: archives,
		Subject:  subject,
		Outcomes: []record.Outcome{record.DeadLetter},
	}
	return in.parts.Store.ChangeOutcome(ctx, selection, record.Dismissed)
}

// DeleteOldRefusals forgets the objects that were screened out long ago.
func (in *Ingest) DeleteOldRefusals(ctx context.Context, now time.Time) error {
	return in.parts.Store.DeleteScreened(ctx, now.Add(-screenedRetention))
}

// refusal returns the refusal of a subject, if it has one of the outcomes given or none are given. Otherwise it
// returns nil.
func (in *Ingest) refusal(
	ctx context.Context,
	archive, subject string,
	outcomes ...record.Outcome,
) (*record.Refusal, error) {
	selection := record.RefusalSelection{Archives: []string{archive}, Subject: subject, Outcomes: outcomes}
	found, err := in.Refusals(ctx, selection, 1)
	if err != nil || len(found) == 0 {
		return nil, err
	}
	return found[0], nil
}

// refuse records why something was not indexed. The task is nil if trying again cannot help.
func (x *indexer) refuse(ctx context.Context, subject string, task *record.Task, cause error) error {
	_, skipped := errors.AsType[intake.Skip](cause)
	_, blocked := errors.AsType[record.Blocked](cause)
	refusal := record.Refusal{Archive: x.name, Subject: subject, Cause: cause.Error(), Task: task}
	switch {
	case !skipped && !blocked:
		refusal.Outcome = record.DeadLetter
		if undecodable, ok := errors.AsType[undecodableError](cause); ok {
			refusal.Details = undecodable.details
		}
		x.link.Log.Warn("given up; see `akin failures list`", "subject", subject, "error", cause)
	case x.screen(task.SOPClassUID) != nil:
		refusal.Outcome = record.Screened
	default:
		refusal.Outcome = record.Skipped
	}
	return x.parts.Store.SaveRefusal(ctx, refusal)
}

// giveUpAbsent ends a task whose object the archive has not given at the last attempt. That is a failure if the archive
// goes on listing the object, as when it has lost the file. Otherwise an earlier failure no longer matters.
func (x *indexer) giveUpAbsent(ctx context.Context, task record.Task) error {
	held, err := x.holds(ctx, task.Instance)
	_, unanswered := errors.AsType[archive.ObjectError](err)
	switch {
	case held || unanswered:
		cause := errors.New("the archive lists the instance, but does not find it when Akin asks for it")
		return x.refuse(ctx, task.SOPInstanceUID, &task, cause)
	case err != nil:
		return err
	}
	return x.clearDeadLetter(ctx, task.SOPInstanceUID)
}

func (x *indexer) clearDeadLetter(ctx context.Context, subject string) error {
	deadLetter, err := x.refusal(ctx, x.name, subject, record.DeadLetter, record.Dismissed)
	if deadLetter == nil {
		return err
	}
	return x.parts.Store.ClearRefusal(ctx, x.name, subject)
}

// recordUnreadable lists a folder's unreadable files among the failures. A nil cause takes a file off the list.
func (x *indexer) recordUnreadable(ctx context.Context, files map[string]error) error {
	for name, cause := range files {
		var err error
		if cause == nil {
			err = x.parts.Store.ClearRefusal(ctx, x.name, FilePrefix+name)
		} else {
			refusal := record.Refusal{
				Archive: x.name,
				Subject: FilePrefix + name,
				Outcome: record.DeadLetter,
				Cause:   cause.Error(),
			}
			if intake.IsSkip(cause) {
				refusal.Outcome = record.Skipped
			} else {
				x.link.Log.Warn("a file is unreadable; `akin failures list` names it", "error", cause)
			}
			err = x.parts.Store.SaveRefusal(ctx, refusal)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
