package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/record"
)

// repeatWindow is how long after a rejection note a storage event may still be a repeat of one from before it, as when
// both a plugin and a change feed tell of the same image.
const repeatWindow = 15 * time.Minute

// reject carries out a rejection note that the archive holds. The archive may go on listing the rejected instances, so
// they are put on the blocklist. The note itself is then skipped, and that record tells that it has been carried out.
func (x *indexer) reject(ctx context.Context, task record.Task, note archiveObject) error {
	carriedOut, err := x.refusal(ctx, x.name, task.SOPInstanceUID, record.Skipped)
	if err != nil {
		return err
	}
	isRepeat := carriedOut != nil
	if note.rejection.Revoked {
		return x.revoke(ctx, note, isRepeat)
	}
	// An expiry takes effect only once, as the note's event may repeat after an expired instance has come back.
	if !note.rejection.Expired || !isRepeat {
		for _, instance := range note.evidence {
			if err := x.rejectInstance(ctx, task, note, instance, isRepeat); err != nil {
				return err
			}
		}
	}
	return unusableError{intake.Skip(fmt.Sprintf("a list of key objects, which rejects %d", len(note.rejection.UIDs)))}
}

// rejectInstance blocks and removes one instance, if it is of the note's own patient.
func (x *indexer) rejectInstance(
	ctx context.Context, task record.Task, note archiveObject, instance event.Instance, isRepeat bool,
) error {
	if !note.rejection.Expired {
		inForce, err := x.recordRejection(ctx, note, instance, isRepeat)
		if !inForce {
			return err
		}
	}
	uid := instance.SOPInstanceUID
	since := cmp.Or(task.Heard, time.Now())
	key := record.RejectedInstance(x.name, uid)
	block := func(key record.BlocklistKey) error { return x.parts.Store.Block(ctx, key) }
	if note.rejection.Expired {
		key = record.ExpiredInstance(x.name, uid)
		block = func(key record.BlocklistKey) error { return x.parts.Store.BlockSince(ctx, key, since) }
	}

	// The instance may not have come yet, and whose it is will show only then.
	if err := block(key.OfPatient(note.PatientKey())); err != nil {
		return err
	}
	own, err := x.isOfPatient(ctx, uid, &note.Content)
	if !own {
		return err
	}
	// The instance stays out even if the archive later gives it to another patient.
	if err := block(key); err != nil {
		return err
	}
	if note.rejection.Expired {
		// One entry is enough to say since when the instance has been expired.
		if err := x.parts.Store.Unblock(ctx, key.OfPatient(note.PatientKey()), since.Add(time.Nanosecond)); err != nil {
			return err
		}
	}
	return x.remove(ctx, x.name, uid)
}

// isOfPatient tells whether Akin has an image, text or drawings under a UID, and has them for the patient of a note.
func (x *indexer) isOfPatient(ctx context.Context, uid string, note *Content) (bool, error) {
	isOfNotesPatient := func(patientID, studyUID string) bool {
		// A study without a patient ID counts as a patient of its own.
		return patientID == note.Patient.ID && (patientID != "" || studyUID == note.StudyInstanceUID)
	}
	image, err := x.parts.Catalogue.Get(ctx, x.name, uid)
	if err == nil {
		own := isOfNotesPatient(image.Patient.ID, image.StudyInstanceUID) && x.issuersAgree(image.Patient, note.Patient)
		if !own {
			x.link.Log.Warn("a rejection note names another patient's image, which stays",
				"note", note.SOPInstanceUID, "instance", uid)
		}
		return own, nil
	}
	if !errors.Is(err, record.ErrNotFound) {
		return false, err
	}
	text, err := x.textOf(ctx, x.name, uid)
	if err != nil {
		return false, err
	}
	if text != nil {
		return isOfNotesPatient(record.PatientOfKey(text.Patient).ID, text.Object.StudyInstanceUID), nil
	}
	drawings, err := x.parts.Drawings.Drawings(ctx, record.DrawingSelection{Archive: x.name, ObjectUID: uid})
	if len(drawings) == 0 {
		return false, err
	}
	return isOfNotesPatient(drawings[0].PatientID, drawings[0].Object.StudyInstanceUID), nil
}

// issuersAgree is true unless both objects have stated an issuer, and these differ.
func (x *indexer) issuersAgree(a, b record.Patient) bool {
	unstated := x.parts.Config.PatientIn(x.name, record.Patient{ID: a.ID}).Issuer
	return a.Issuer == b.Issuer || a.Issuer == unstated || b.Issuer == unstated
}

// checkBlocklist returns a [record.Blocked] for an instance that may not be indexed. An instance whose retention had
// expired leaves the blocklist if it is stored again well after Akin heard of the note (IHE RAD TF 4.66.4.4.3).
// A rejected one leaves it if the archive had hidden it, and shows it again.
func (x *indexer) checkBlocklist(ctx context.Context, task record.Task, patientKey string) error {
	uid := task.SOPInstanceUID
	err := x.parts.Catalogue.CheckBlocklist(ctx, x.name, uid, patientKey)
	if errors.Is(err, record.ErrRejected) {
		if err := x.revokeIfShownAgain(ctx, task.Instance, patientKey); err != nil {
			return err
		}
		err = x.parts.Catalogue.CheckBlocklist(ctx, x.name, uid, patientKey)
	}
	if !errors.Is(err, record.ErrExpired) || task.Heard.IsZero() {
		return err
	}
	expiry := record.ExpiredInstance(x.name, uid)
	for _, key := range []record.BlocklistKey{expiry, expiry.OfPatient(patientKey)} {
		if err := x.parts.Store.Unblock(ctx, key, task.Heard.Add(-repeatWindow)); err != nil {
			return err
		}
	}
	return x.parts.Catalogue.CheckBlocklist(ctx, x.name, uid, patientKey)
}
