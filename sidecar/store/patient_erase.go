package store

import (
	"context"

	"example.com/akin/sidecar/record"
)

// EraseDrawingsOnImagesOf removes the drawings on a patient's images, whomever their objects name.
// It finds them by the images' records, so it must come before those are removed.
func (s *Store) EraseDrawingsOnImagesOf(ctx context.Context, patientKey string) error {
	const statement = `DELETE FROM drawings
		WHERE (image_uid, archive) IN (SELECT sop_instance_uid, archive FROM instances WHERE patient = $1)`
	return s.exec(ctx, statement, patientKey)
}

// deleteDrawingsOfStudy removes the drawings whose objects are in a study, and name no patient ID.
func (tx *Tx) deleteDrawingsOfStudy(ctx context.Context, studyUID string) error {
	drawings, err := tx.drawingsWithoutPatientID(ctx)
	if err != nil {
		return err
	}
	for _, d := range drawings {
		if d.Object.StudyInstanceUID != studyUID {
			continue
		}
		const statement = `DELETE FROM drawings WHERE object_uid = $1 AND patient_id = ''`
		if err := tx.exec(ctx, statement, d.Object.SOPInstanceUID); err != nil {
			return err
		}
	}
	return nil
}

// EraseTraces removes what names a patient outside the records of their images. That is people's work, their reports,
// their deliveries, their drawings in the archives given, and their ID in the audit log, which the pseudonym replaces.
// Their failures and the radiologists' reports on them go too. So does every ranking, as any may have learnt from them.
// key is the patient key.
func (tx *Tx) EraseTraces(
	ctx context.Context, p record.Patient, key string, archives []string, pseudonym string,
) error {
	if err := tx.deleteWorkOf(ctx, key); err != nil {
		return err
	}
	if err := tx.deleteRankings(ctx); err != nil {
		return err
	}
	if err := tx.deleteReportsOf(ctx, key); err != nil {
		return err
	}
	if err := tx.deleteDeliveriesOf(ctx, key); err != nil {
		return err
	}
	if err := tx.deleteRefusalsOf(ctx, key); err != nil {
		return err
	}
	if err := tx.deleteTextsOf(ctx, key); err != nil {
		return err
	}
	if p.ID == "" {
		// The key is a study's UID. The audit log knows a patient only by the ID.
		return tx.deleteDrawingsOfStudy(ctx, key)
	}
	if err := tx.deleteDrawingsOf(ctx, p.ID, archives); err != nil {
		return err
	}
	return tx.pseudonymiseAudit(ctx, p, pseudonym)
}
