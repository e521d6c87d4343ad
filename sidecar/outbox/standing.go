package outbox

import (
	"context"

	"example.com/akin/sidecar/radiographs/header"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// ImageDiffers tells whether two records of an instance differ in anything that a report depends on.
func ImageDiffers(before, after *record.Instance) bool {
	return before.Pixels != after.Pixels ||
		header.Changed(before.Header, after.Header) ||
		before.PatientKey() != after.PatientKey() ||
		before.StudyInstanceUID != after.StudyInstanceUID ||
		before.Unreportable != after.Unreportable
}

// ImageReplaced notes in an image's reports that it has been stored again, before they are considered.
func (o *Outbox) ImageReplaced(ctx context.Context, tx *store.Tx, before, after *record.Instance) error {
	if !ImageDiffers(before, after) {
		return nil
	}
	return tx.SetStanding(ctx, after.Archive, after.SOPInstanceUID, record.ImageChanged)
}

// ImageRemoved withdraws the unsent reports about an image that leaves the catalogue, and notes it in the others.
// It tells the destinations too, unless the patient is being forgotten. Then nothing more is sent about the image.
func (o *Outbox) ImageRemoved(ctx context.Context, tx *store.Tx, i *record.Instance) error {
	if err := tx.WithdrawReports(ctx, i.Archive, i.SOPInstanceUID); err != nil {
		return err
	}
	if err := tx.SetStanding(ctx, i.Archive, i.SOPInstanceUID, record.ImageDeleted); err != nil {
		return err
	}
	forgotten, err := tx.Blocked(ctx, record.ForgottenPatient(i.PatientKey()))
	if err != nil {
		return err
	}
	if forgotten {
		return tx.DeleteDeliveriesAbout(ctx, i.Archive, i.SOPInstanceUID)
	}
	return o.ImageChanged(ctx, tx, &Change{Before: i})
}
