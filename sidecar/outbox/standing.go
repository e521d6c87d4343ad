package outbox

import (
	"context"
	"reflect"

	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// ImageDiffers tells whether two records of an instance differ in anything that a report depends on.
func ImageDiffers(before, after *record.Instance) bool {
	return before.Pixels != after.Pixels ||
		!reflect.DeepEqual(before.Header, after.Header) ||
		before.PatientKey() != after.PatientKey() ||
		before.StudyInstanceUID != after.StudyInstanceUID ||
		before.Unreportable != after.Unreportable
}

// ImageReplaced notes in an image's reports that it has been stored again, before new ones are considered.
// The image was resent if an event told of it. Otherwise Akin found by itself that the archive had edited it.
func (o *Outbox) ImageReplaced(ctx context.Context, tx *store.Tx, before, after *record.Instance, resent bool) error {
	if !ImageDiffers(before, after) {
		return nil
	}
	archive, uid := after.Archive, after.SOPInstanceUID
	otherPatient := before.PatientKey() != after.PatientKey()
	otherStudy := before.StudyInstanceUID != after.StudyInstanceUID

	if otherPatient || otherStudy {
		// The unsent reports name a patient or a study that the image has left.
		if err := tx.WithdrawReports(ctx, archive, uid); err != nil {
			return err
		}
	}
	if otherPatient && !resent {
		// The archive merged two patients and moved our reports with the study, so they are still true.
		if err := tx.ReassignReports(ctx, archive, uid, after.PatientKey()); err != nil {
			return err
		}
	}
	return tx.SetStanding(ctx, archive, uid, record.ImageChanged)
}

// ImageRemoved withdraws the unsent reports about an image that leaves the catalogue, and notes it in the others.
func (o *Outbox) ImageRemoved(ctx context.Context, tx *store.Tx, i *record.Instance) error {
	if err := tx.WithdrawReports(ctx, i.Archive, i.SOPInstanceUID); err != nil {
		return err
	}
	return tx.SetStanding(ctx, i.Archive, i.SOPInstanceUID, record.ImageDeleted)
}
