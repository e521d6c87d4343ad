package store

import (
	"cmp"
	"context"
	"image"
	"time"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/intake"
)

// Landmark says where a marking's os is from.
type Landmark string

// A segmentation, for one, has no os of its own.
const (
	OwnLandmark      Landmark = "own"
	BorrowedLandmark Landmark = "borrowed" // from another marking of the image
	ProposedLandmark Landmark = "proposed"
)

// Marking is one author's marking of a cervigram. It is stored as JSON.
type Marking struct {
	ID       int64  `json:"-"`
	Instance int64  `json:"-"`
	Author   string `json:"author"`
	// ObjectUID names the archive's object that holds it, or is "" for one made in Akin.
	ObjectUID string `json:"object_uid,omitempty"`
	// Proposal tells that a program drew it, and no person has confirmed it.
	Proposal  bool              `json:"proposal,omitempty"`
	Landmark  Landmark          `json:"landmark"`
	Size      image.Point       `json:"size"`
	Marking   cervigram.Marking `json:"marking"`
	UpdatedAt time.Time         `json:"updated_at"`
	Signature []byte            `json:"-"`
}

// Markings returns the markings of a cervigram, oldest first.
func (q Queries) Markings(ctx context.Context, instance int64) ([]*Marking, error) {
	return list(ctx, q, func(m *Marking) []any { return []any{&m.ID, &m.Instance, asJSON{m}, &m.Signature} },
		`SELECT id, instance, record, signature FROM markings WHERE instance = $1 ORDER BY id`, instance)
}

// SaveMarking writes a marking, in place of any with its author and object, and sets its ID.
func (tx *Tx) SaveMarking(ctx context.Context, m *Marking) (err error) {
	m.ID, err = scalar[int64](ctx, tx.Queries, `INSERT INTO markings (instance, author, object_uid, proposal, record, signature)
		VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (instance, author, object_uid) DO UPDATE SET proposal = $4, record = $5, signature = $6
		RETURNING id`, m.Instance, m.Author, m.ObjectUID, m.Proposal, asJSON{m}, m.Signature)
	return err
}

// DeleteMarking removes a marking.
func (tx *Tx) DeleteMarking(ctx context.Context, id int64) error {
	return tx.exec(ctx, `DELETE FROM markings WHERE id = $1`, id)
}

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
