package store

import (
	"context"
	"time"

	"example.com/akin/sidecar/record"
)

// Drawings returns the selected drawings in the order of their arrival.
func (q Queries) Drawings(ctx context.Context, s record.DrawingSelection) ([]*record.Drawing, error) {
	c := new(conditions)
	c.add("archive = ?", s.Archive)
	addIfSet(c, "object_uid = ?", s.ObjectUID)
	addIfSet(c, "image_uid = ?", s.ImageUID)
	addIfSet(c, "archive_id = ?", s.ArchiveID)
	query := `SELECT record FROM drawings` + c.where() + ` ORDER BY received_at, object_uid`
	return queryAll(ctx, q, jsonField[record.Drawing], query, c.args...)
}

// SaveDrawing writes a drawing, and marks its image as not up to date.
func (tx *Tx) SaveDrawing(ctx context.Context, archive string, d *record.Drawing) error {
	const statement = `INSERT INTO drawings
			(archive, object_uid, image_uid, archive_id, patient_id, record, received_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7)
		ON CONFLICT (object_uid, archive, image_uid) DO UPDATE SET archive_id = $4, patient_id = $5, record = $6`
	received := time.Now().UnixMilli()
	args := []any{archive, d.Object.SOPInstanceUID, d.ImageUID, d.Object.ArchiveID, d.PatientID, asJSON{d}, received}
	if err := tx.exec(ctx, statement, args...); err != nil {
		return err
	}
	return tx.markCervigramOutdated(ctx, archive, d.ImageUID)
}

// DeleteDrawing removes a drawing, and marks its image as not up to date.
func (tx *Tx) DeleteDrawing(ctx context.Context, archive, objectUID, imageUID string) error {
	const statement = `DELETE FROM drawings WHERE archive = $1 AND object_uid = $2 AND image_uid = $3`
	if err := tx.exec(ctx, statement, archive, objectUID, imageUID); err != nil {
		return err
	}
	return tx.markCervigramOutdated(ctx, archive, imageUID)
}

// DeleteStrayDrawings removes the drawings that came before a time, and whose image is no cervigram of the catalogue.
func (s *Store) DeleteStrayDrawings(ctx context.Context, before time.Time) error {
	const statement = `DELETE FROM drawings WHERE received_at < $1 AND NOT EXISTS (
		SELECT 1 FROM instances i
		WHERE i.sop_instance_uid = drawings.image_uid AND i.archive = drawings.archive AND kind = $2)`
	return s.exec(ctx, statement, before.UnixMilli(), record.Cervigram)
}

// deleteDrawingsOf removes the drawings that name a patient ID, in the archives given and no others.
func (tx *Tx) deleteDrawingsOf(ctx context.Context, patientID string, archives []string) error {
	if len(archives) == 0 {
		return nil
	}
	c := new(conditions)
	c.add("patient_id = ?", patientID)
	addOneOf(c, "archive", archives)
	return tx.exec(ctx, `DELETE FROM drawings`+c.where(), c.args...)
}
