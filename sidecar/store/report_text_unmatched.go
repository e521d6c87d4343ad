package store

import (
	"context"
	"slices"
	"time"

	"example.com/akin/sidecar/record"
)

// This file keeps track of the texts of messages that are about no image, as theirs have not come or have left.
//
// No archive tells when such a text should go, so it expires. Until then it remembers the picture of its last image.
// After a patient merge, that picture is all that links the text under the old ID to the patient's new one.

// unmatchedMessage holds for the text of a message that is about no image of the catalogue.
const unmatchedMessage = `NOT matched AND archive = ''`

// DeleteUnmatchedMessages removes the texts of the messages that have had no image since before a time.
func (s *Store) DeleteUnmatchedMessages(ctx context.Context, before time.Time) error {
	const statement = `DELETE FROM report_texts WHERE ` + unmatchedMessage + ` AND unmatched_since < $1`
	return s.exec(ctx, statement, before.UnixMilli())
}

// CountUnmatchedMessages returns how many texts of messages wait for their images.
func (q Queries) CountUnmatchedMessages(ctx context.Context) (int, error) {
	return queryValue[int](ctx, q, `SELECT COUNT(*) FROM report_texts WHERE `+unmatchedMessage)
}

// lastPicture is the picture of the last image that an unmatched text was about. It is zero for any other text.
type lastPicture struct {
	pixels string
	// patient is the patient key under which the picture last left the catalogue, or "".
	patient string
}

func (q Queries) lastPictureOf(ctx context.Context, t *record.ReportText) (*lastPicture, error) {
	fields := func(p *lastPicture) []any { return []any{&p.pixels, &p.patient} }
	return queryOne(ctx, q, fields, `SELECT last_pixels, last_patient FROM report_texts WHERE id = $1`, t.ID)
}

// markMatched notes that a text is about an image of the catalogue.
func (tx *Tx) markMatched(ctx context.Context, t *record.ReportText) error {
	const statement = `UPDATE report_texts SET matched = TRUE, last_pixels = '', last_patient = ''
		WHERE id = $1 AND NOT matched`
	return tx.exec(ctx, statement, t.ID)
}

// unmatchBeforeUpdate marks the messages that lose their last image once the row of an image is as its record says.
func (tx *Tx) unmatchBeforeUpdate(ctx context.Context, i *record.Instance) error {
	texts, err := tx.matchedMessagesOf(ctx, i.ID)
	if err != nil {
		return err
	}
	lost := slices.DeleteFunc(texts, func(t *record.ReportText) bool { return t.IsAbout(i) })
	return tx.unmatchIfLastImage(ctx, lost, i)
}

// unmatchBeforeDeletion marks the messages that lose their last image once an image is deleted.
// It also gives the image's patient to every message whose last picture this is.
func (tx *Tx) unmatchBeforeDeletion(ctx context.Context, i *record.Instance) error {
	texts, err := tx.matchedMessagesOf(ctx, i.ID)
	if err != nil {
		return err
	}
	if err := tx.unmatchIfLastImage(ctx, texts, i); err != nil {
		return err
	}
	const statement = `UPDATE report_texts SET last_patient = $1 WHERE last_pixels = $2 AND last_pixels <> ''`
	return tx.exec(ctx, statement, i.PatientKey(), i.Pixels)
}

const selectMatchedMessages = `SELECT t.id, t.record FROM instances i
	JOIN report_texts t ON (t.patient = i.patient OR t.patient_alias = i.patient) AND t.accession = i.accession
	WHERE i.id = $1 AND t.matched AND t.archive = ''`

// matchedMessagesOf returns the matched messages that have the patient and the accession number of an image's row.
func (q Queries) matchedMessagesOf(ctx context.Context, instanceID int64) ([]*record.ReportText, error) {
	return queryAll(ctx, q, textFields, selectMatchedMessages, instanceID)
}

// unmatchIfLastImage marks those of some texts that are about no image but the one that is leaving them.
func (tx *Tx) unmatchIfLastImage(ctx context.Context, texts []*record.ReportText, leaving *record.Instance) error {
	const statement = `UPDATE report_texts SET matched = FALSE, unmatched_since = $2, last_pixels = $3 WHERE id = $1`
	stays := func(i *record.Instance) bool { return i.ID != leaving.ID }
	for _, t := range texts {
		images, err := tx.imagesOfText(ctx, t)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(images, stays) {
			continue
		}
		if err := tx.exec(ctx, statement, t.ID, time.Now().UnixMilli(), leaving.Pixels); err != nil {
			return err
		}
	}
	return nil
}
