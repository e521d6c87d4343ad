package ingest

import (
	"context"
	"fmt"
	"time"

	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// A rejection can be revoked, and Akin learns of that in one of two ways. An archive that merely stores notes holds one
// that revokes. An archive that acts on them, as dcm4chee does, does not keep that note. It hides an instance while it
// is rejected, and then shows it again.

// rejectionHistory is what the notes of one patient have said of one instance. It is stored as JSON.
// Its times are those of the notes, so that it does not matter in which order a listing finds them.
type rejectionHistory struct {
	RejectedAt time.Time `json:"rejected_at,omitzero"`
	RevokedAt  time.Time `json:"revoked_at,omitzero"`
	// Hidden tells that the archive had the instance before the rejection, and denied having it afterwards.
	Hidden bool `json:"hidden,omitempty"`
}

// rejectionHistories has each [rejectionHistory] under the hash that the blocklist has for its instance and patient.
func (x *indexer) rejectionHistories() store.Notes { return x.parts.Store.Notes("rejections") }

func (x *indexer) historyName(uid, patientKey string) string {
	return x.parts.Store.BlocklistHash(record.RejectedInstance(x.name, uid).OfPatient(patientKey))
}

func (x *indexer) loadRejections(ctx context.Context, uid, patientKey string) (history rejectionHistory, err error) {
	_, err = x.rejectionHistories().Get(ctx, x.historyName(uid, patientKey), &history)
	return history, err
}

func (x *indexer) saveRejections(ctx context.Context, uid, patientKey string, history rejectionHistory) error {
	return x.rejectionHistories().Put(ctx, map[string]any{x.historyName(uid, patientKey): history})
}

// timeOf returns when a note was written. One that does not say counts from when Akin first reads it.
func timeOf(note archiveObject, isRepeat bool) time.Time {
	if note.rejection.Written.IsZero() && !isRepeat {
		return time.Now()
	}
	return note.rejection.Written
}

// recordRejection enters a note in the history of an instance. It returns false if the note has been revoked.
func (x *indexer) recordRejection(
	ctx context.Context, note archiveObject, instance event.Instance, isRepeat bool,
) (inForce bool, err error) {
	history, err := x.loadRejections(ctx, instance.SOPInstanceUID, note.PatientKey())
	if err != nil {
		return false, err
	}
	at := timeOf(note, isRepeat)
	if isRepeat {
		return history.RevokedAt.IsZero() || at.After(history.RevokedAt), nil
	}
	if at.Before(history.RevokedAt) {
		return false, nil
	}

	if at.After(history.RejectedAt) {
		history.RejectedAt = at
	}
	history.Hidden, err = x.isHidden(ctx, instance)
	if err != nil {
		return false, err
	}
	err = x.saveRejections(ctx, instance.SOPInstanceUID, note.PatientKey(), history)
	return err == nil, err
}

// isHidden tells whether Akin has had an instance from the archive, which now denies having it.
// An instance that Akin never had does not count, since it may simply come after its rejection note.
func (x *indexer) isHidden(ctx context.Context, named event.Instance) (bool, error) {
	if kind := x.link.Config.Kind; kind == config.Orthanc || kind == config.Folder {
		// These hide nothing, so a rejected instance that returns has been stored again.
		return false, nil
	}
	known, err := x.knownAs(ctx, named.SOPInstanceUID)
	if err != nil {
		return false, err
	}
	if known == nil {
		// An event or a reconciliation may have shown that it is gone before the note was read.
		removed, err := x.parts.Store.WasRemoved(ctx, x.name, named.SOPInstanceUID)
		if !removed || !canBeAskedFor(named) {
			return false, err
		}
		known = &named
	}
	held, err := x.holds(ctx, *known)
	return !held && err == nil, err
}

// canBeAskedFor tells whether a note names an instance with all three of its UIDs.
func canBeAskedFor(named event.Instance) bool {
	return event.Event{Kind: event.Stored, Instance: named}.Validate() == nil
}

// revokeIfShownAgain takes a rejected instance off the blocklist, if the archive had hidden it and now has it again.
func (x *indexer) revokeIfShownAgain(ctx context.Context, instance event.Instance, patientKey string) error {
	history, err := x.loadRejections(ctx, instance.SOPInstanceUID, patientKey)
	if err != nil || !history.Hidden {
		return err
	}
	// The object at hand proves nothing, as it may have been pushed, or fetched just before the rejection.
	shown, err := x.archiveHolds(ctx, instance)
	if !shown {
		return err
	}
	return x.liftRejection(ctx, instance.SOPInstanceUID, patientKey, history, history.RejectedAt)
}

// liftRejection records a revocation, and takes the instance off the blocklist if this patient's note has put it there.
func (x *indexer) liftRejection(
	ctx context.Context, uid, patientKey string, history rejectionHistory, revokedAt time.Time,
) error {
	key := record.RejectedInstance(x.name, uid)
	rejected, err := x.parts.Store.Blocked(ctx, key.OfPatient(patientKey))
	if err != nil {
		return err
	}
	if rejected {
		if err := x.parts.Store.RevokeBlock(ctx, key, key.OfPatient(patientKey)); err != nil {
			return err
		}
		x.link.Log.Info("a rejection has been revoked", "instance", uid)
	}
	if revokedAt.After(history.RevokedAt) {
		history.RevokedAt = revokedAt
	}
	history.Hidden = false
	return x.saveRejections(ctx, uid, patientKey, history)
}

// revocationNote is the reason why a note that revokes rejections is skipped.
type revocationNote struct {
	error
	// restored has the instances that may be indexed again.
	restored []event.Instance
}

func (r revocationNote) Unwrap() error { return r.error }

// revoke carries out a note that revokes rejections, except those that are later than the note.
func (x *indexer) revoke(ctx context.Context, note archiveObject, isRepeat bool) error {
	reason := fmt.Sprintf("a list of key objects, which revokes the rejection of %d", len(note.evidence))
	outcome := revocationNote{error: unusableError{intake.Skip(reason)}}
	if isRepeat {
		return outcome
	}
	at := timeOf(note, isRepeat)
	for _, instance := range note.evidence {
		history, err := x.loadRejections(ctx, instance.SOPInstanceUID, note.PatientKey())
		if err != nil {
			return err
		}
		if history.RejectedAt.After(at) {
			continue
		}
		if err := x.liftRejection(ctx, instance.SOPInstanceUID, note.PatientKey(), history, at); err != nil {
			return err
		}
		outcome.restored = append(outcome.restored, instance)
	}
	return outcome
}

// indexRestored indexes the instances whose rejection a note has revoked, since no event will tell of them.
// It is called once the note's own task has let go of its lock and its processor.
func (x *indexer) indexRestored(ctx context.Context, noteTask record.Task, note revocationNote) error {
	for _, instance := range note.restored {
		// The next listing offers an instance that has no refusal, even if the note does not say where it is.
		if err := x.parts.Store.ClearRefusal(ctx, x.name, instance.SOPInstanceUID); err != nil {
			return err
		}
		if !canBeAskedFor(instance) {
			continue
		}
		// It is no new image, so it is not routed again.
		task := record.Task{Event: event.Stored, Instance: instance, Live: noteTask.Live}
		if err := x.complete(ctx, task); err != nil {
			return err
		}
	}
	return nil
}
