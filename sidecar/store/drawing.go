package store

import (
	"cmp"
	"context"
	"time"

	"example.com/akin/sidecar/intake"
)

// Drawing is a stored [intake.Drawing].
type Drawing struct {
	intake.Drawing
	// Dismissed tells that its marking has been deleted or taken over in Akin.
	Dismissed bool
}

// DrawingSelection picks the drawings of one archive. A zero field lets everything through.
type DrawingSelection struct {
	Archive, ObjectUID, ImageUID, ArchiveID string
}

// Drawings returns the selected drawings in the order of their arrival.
func (q Queries) Drawings(ctx context.Context, s DrawingSelection) ([]*Drawing, error) {
	c := new(conditions)
	c.add("archive = ?", s.Archive)
	addIf(c, "object_uid = ?", s.ObjectUID)
	addIf(c, "image_uid = ?", s.ImageUID)
	addIf(c, "archive_id = ?", s.ArchiveID)
	return list(ctx, q, func(d *Drawing) []any { return []any{asJSON{&d.Drawing}, &d.Dismissed} },
		`SELECT record, dismissed FROM drawings`+c.where()+` ORDER BY received_at, object_uid`, c.args...)
}

// SaveDrawing writes a drawing, and unsettles its image. One that was dismissed stays so.
func (tx *Tx) SaveDrawing(ctx context.Context, archive string, d *intake.Drawing) error {
	return cmp.Or(
		tx.exec(ctx, `INSERT INTO drawings VALUES ($1, $2, $3, $4, $5, FALSE, $6, $7)
			ON CONFLICT (object_uid, archive, image_uid) DO UPDATE SET archive_id = $4, patient_id = $5, record = $6`,
			archive, d.Object.SOPInstanceUID, d.ImageUID, d.Object.ArchiveID, d.PatientID, asJSON{d}, time.Now().UnixMilli()),
		tx.unsettleImage(ctx, archive, d.ImageUID))
}

// DeleteDrawing removes a drawing, and unsettles its image.
func (tx *Tx) DeleteDrawing(ctx context.Context, archive, objectUID, imageUID string) error {
	return cmp.Or(
		tx.exec(ctx, `DELETE FROM drawings WHERE archive = $1 AND object_uid = $2 AND image_uid = $3`, archive, objectUID, imageUID),
		tx.unsettleImage(ctx, archive, imageUID))
}

// DismissDrawing keeps a drawing from becoming a marking again.
func (tx *Tx) DismissDrawing(ctx context.Context, archive, objectUID, imageUID string) error {
	return tx.exec(ctx, `UPDATE drawings SET dismissed = TRUE WHERE archive = $1 AND object_uid = $2 AND image_uid = $3`, archive, objectUID, imageUID)
}

func (tx *Tx) unsettleImage(ctx context.Context, archive, uid string) error {
	return tx.exec(ctx, `UPDATE cervigrams SET settled = FALSE
		WHERE instance IN (SELECT id FROM instances WHERE sop_instance_uid = $1 AND archive = $2)`, uid, archive)
}

// ForgetStrayDrawings removes the drawings received before a time whose image is no cervigram of the catalogue.
func (s *Store) ForgetStrayDrawings(ctx context.Context, before time.Time) error {
	return s.exec(ctx, `DELETE FROM drawings WHERE received_at < $1 AND NOT EXISTS
		(SELECT 1 FROM instances i WHERE i.sop_instance_uid = drawings.image_uid AND i.archive = drawings.archive AND kind = $2)`,
		before.UnixMilli(), intake.Cervigram)
}
