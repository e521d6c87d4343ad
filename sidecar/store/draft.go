package store

import (
	"context"

	"example.com/akin/sidecar/record"
)

// Drafts returns one owner's drafts of an image's picture, in no order.
func (q Queries) Drafts(ctx context.Context, i *record.Instance, owner string) ([]*record.MarkingDraft, error) {
	const query = `SELECT draft FROM marking_drafts WHERE ` + ofPicture + ` AND owner = $3`
	return queryAll(ctx, q, jsonField[record.MarkingDraft], query, i.Pixels, i.Archive, owner)
}

// CountDrafts returns how many drafts one owner has of an image's picture.
func (q Queries) CountDrafts(ctx context.Context, i *record.Instance, owner string) (int, error) {
	const query = `SELECT COUNT(*) FROM marking_drafts WHERE ` + ofPicture + ` AND owner = $3`
	return queryValue[int](ctx, q, query, i.Pixels, i.Archive, owner)
}

// HasDrafts tells whether anyone has a draft of an image's picture.
func (q Queries) HasDrafts(ctx context.Context, i *record.Instance) (bool, error) {
	const query = `SELECT EXISTS (SELECT 1 FROM marking_drafts WHERE ` + ofPicture + `)`
	return queryValue[bool](ctx, q, query, i.Pixels, i.Archive)
}

// ChangeDrafts applies a change to the drafts of an image's picture. It is safe to repeat.
func (tx *Tx) ChangeDrafts(ctx context.Context, i *record.Instance, change record.DraftChange) error {
	const remove = `DELETE FROM marking_drafts WHERE ` + ofPicture + ` AND owner = $3 AND id = $4`
	for _, id := range change.Replaces {
		if err := tx.exec(ctx, remove, i.Pixels, i.Archive, change.Owner, id); err != nil {
			return err
		}
	}
	d := change.Draft
	if d == nil {
		return nil
	}
	const insert = `INSERT INTO marking_drafts (pixels, archive, owner, id, draft, last_patient, last_seen)
		VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING`
	return tx.exec(ctx, insert, i.Pixels, i.Archive, change.Owner, d.ID, asJSON{d}, i.PatientKey(), d.At.UnixMilli())
}

// ownedDraft is a draft with its owner.
type ownedDraft struct {
	owner string
	draft record.MarkingDraft
}

// CopyDrafts gives another picture in the same archive a copy of all the drafts of an image's picture.
// The function adapt, which may be nil, changes each copy.
func (s *Store) CopyDrafts(
	ctx context.Context, from *record.Instance, toPixels string, adapt func(*record.MarkingDraft),
) error {
	const query = `SELECT owner, draft FROM marking_drafts WHERE ` + ofPicture
	const insert = `INSERT INTO marking_drafts (pixels, archive, owner, id, draft, last_patient, last_seen)
		SELECT $3, archive, owner, id, $6, last_patient, last_seen FROM marking_drafts
		WHERE ` + ofPicture + ` AND owner = $4 AND id = $5 ON CONFLICT DO NOTHING`
	fields := func(d *ownedDraft) []any { return []any{&d.owner, asJSON{&d.draft}} }
	return s.Update(ctx, func(tx *Tx) error {
		drafts, err := queryAll(ctx, tx.Queries, fields, query, from.Pixels, from.Archive)
		if err != nil {
			return err
		}
		for _, d := range drafts {
			if adapt != nil {
				adapt(&d.draft)
			}
			err := tx.exec(ctx, insert, from.Pixels, from.Archive, toPixels, d.owner, d.draft.ID, asJSON{&d.draft})
			if err != nil {
				return err
			}
		}
		return nil
	})
}
