package store

import (
	"context"
	"slices"
	"time"

	"example.com/akin/sidecar/record"
)

const selectTexts = `SELECT id, record FROM report_texts`

func textFields(t *record.ReportText) []any { return []any{&t.ID, asJSON{t}} }

// CandidateTexts returns, newest first, the texts that name an image's patient and its study or accession number.
// [record.TextsInForce] decides which of them count.
func (q Queries) CandidateTexts(ctx context.Context, i *record.Instance) ([]*record.ReportText, error) {
	const query = selectTexts + ` WHERE (patient = $1 OR patient_alias = $1)
		AND (study` + unindexed + ` = $2 OR (archive = '' AND accession = $3))
		ORDER BY received_at DESC, id DESC`
	accession := i.Attribute(record.AccessionAttribute)
	return queryAll(ctx, q, textFields, query, i.PatientKey(), i.StudyInstanceUID, accession)
}

// MessageText returns what messages have said under a patient key and an accession number, or [record.ErrNotFound].
// It finds the same patient under the alias, if either of the two messages names no other authority.
func (q Queries) MessageText(ctx context.Context, like *record.ReportText) (*record.ReportText, error) {
	const query = selectTexts + ` WHERE archive = '' AND accession = $1
		AND (patient = $2 OR patient = $3 OR patient_alias = $2) ORDER BY id DESC`
	return queryOne(ctx, q, textFields, query, like.Accession, like.Patient, like.PatientAlias)
}

// StructuredReportTexts returns up to limit of the selected texts, greatest ID first.
func (q Queries) StructuredReportTexts(
	ctx context.Context, s record.TextSelection, limit int,
) ([]*record.ReportText, error) {
	c := new(conditions)
	c.add("archive = ?", s.Archive)
	addIfSet(c, "object_uid = ?", s.ObjectUID)
	addIfSet(c, "archive_id = ?", s.ArchiveID)
	addOneOf(c, "study", s.Studies)
	addIfSet(c, "id < ?", s.Before)
	return queryAll(ctx, q, textFields, selectTexts+c.where()+newestFirst("id", limit), c.args...)
}

// SaveReportText writes a text in place of an earlier one, which may be nil. It returns the images that it is about.
func (tx *Tx) SaveReportText(ctx context.Context, t, earlier *record.ReportText) ([]*record.Instance, error) {
	last := new(lastPicture)
	if earlier != nil {
		var err error
		last, err = tx.lastPictureOf(ctx, earlier)
		if err != nil {
			return nil, err
		}
		if err := tx.DeleteReportText(ctx, earlier); err != nil {
			return nil, err
		}
	}

	now := time.Now().UnixMilli()
	row := new(assignments)
	row.set("patient", t.Patient)
	row.set("patient_alias", t.PatientAlias)
	row.set("accession", t.Accession)
	row.set("archive", t.Archive)
	row.set("study", t.Object.StudyInstanceUID)
	row.set("object_uid", t.Object.SOPInstanceUID)
	row.set("archive_id", t.Object.ArchiveID)
	row.set("matched", false)
	row.set("unmatched_since", now)
	row.set("last_pixels", last.pixels)
	row.set("last_patient", last.patient)
	row.set("received_at", now)
	row.set("record", asJSON{t})
	statement := `INSERT INTO report_texts (` + row.columnList() + `) VALUES (` + row.valueList() + `) RETURNING id`
	id, err := queryValue[int64](ctx, tx.Queries, statement, row.args...)
	if err != nil {
		return nil, err
	}
	t.ID = id
	return tx.updateMentionsFor(ctx, t)
}

// DeleteReportText removes a text, and its words from the images that it is about.
func (tx *Tx) DeleteReportText(ctx context.Context, t *record.ReportText) error {
	if err := tx.exec(ctx, `DELETE FROM report_texts WHERE id = $1`, t.ID); err != nil {
		return err
	}
	_, err := tx.updateMentionsFor(ctx, t)
	return err
}

// updateMentionsFor updates the mentions of the images that a text is about, and returns those images.
func (tx *Tx) updateMentionsFor(ctx context.Context, t *record.ReportText) ([]*record.Instance, error) {
	images, err := tx.imagesOfText(ctx, t)
	if err != nil {
		return nil, err
	}
	for _, i := range images {
		if err := tx.updateMentions(ctx, i); err != nil {
			return nil, err
		}
	}
	return images, nil
}

// imagesOfText returns the images that a text is about.
func (q Queries) imagesOfText(ctx context.Context, t *record.ReportText) ([]*record.Instance, error) {
	query := selectInstances + ` WHERE accession = $1`
	key := t.Accession
	if t.IsStructuredReport() {
		query = selectInstances + ` WHERE study_instance_uid = $1`
		key = t.Object.StudyInstanceUID
	}
	candidates, err := queryAll(ctx, q, instanceFields, query, key)
	return slices.DeleteFunc(candidates, func(i *record.Instance) bool { return !t.IsAbout(i) }), err
}

// deleteTextsOf removes the texts that name a patient key, and those whose last picture has since been that patient's.
// The patient's images must have been removed before.
func (tx *Tx) deleteTextsOf(ctx context.Context, patientKey string) error {
	const query = selectTexts + ` WHERE patient = $1 OR patient_alias = $1 OR last_patient = $1`
	texts, err := queryAll(ctx, tx.Queries, textFields, query, patientKey)
	if err != nil {
		return err
	}
	for _, t := range texts {
		if err := tx.DeleteReportText(ctx, t); err != nil {
			return err
		}
	}
	return nil
}

// selectTextPatients selects each patient key by which [Tx.deleteTextsOf] finds a text.
const selectTextPatients = `SELECT patient FROM report_texts
	UNION SELECT patient_alias FROM report_texts
	UNION SELECT last_patient FROM report_texts WHERE last_patient <> ''`

// IssuersInTextsOf returns the issuers under which report texts name a patient ID.
func (q Queries) IssuersInTextsOf(ctx context.Context, id string) ([]string, error) {
	return q.issuersAmong(ctx, selectTextPatients, id)
}

// OtherIssuersInTexts returns the issuers of the texts that name a patient's ID, but stay if that patient is erased.
func (q Queries) OtherIssuersInTexts(ctx context.Context, p record.Patient) ([]string, error) {
	const selectOthers = `SELECT DISTINCT patient FROM report_texts WHERE patient <> $2 AND patient_alias <> $2`
	return q.issuersAmong(ctx, selectOthers, p.ID, p.Key(""))
}

// LastTextReceived returns when the latest text was stored, or the zero time if there is none.
func (q Queries) LastTextReceived(ctx context.Context) (time.Time, error) {
	latest, err := queryValue[int64](ctx, q, `SELECT COALESCE(MAX(received_at), 0) FROM report_texts`)
	if err != nil || latest == 0 {
		return time.Time{}, err
	}
	return time.UnixMilli(latest).UTC(), nil
}
