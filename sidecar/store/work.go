package store

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"example.com/akin/sidecar/record"
)

const selectWork = `SELECT id, archive, pixels, patient, study, image_uid, topic, act FROM work`

// ofPicture selects the rows of one picture. The index of archives would lead to far more rows than that of pixels.
const ofPicture = `pixels = $1 AND archive` + unindexed + ` = $2`

// pictureIsAbsent holds for the work on a picture that no image in the catalogue has.
const pictureIsAbsent = `NOT EXISTS (SELECT 1` + imagesOfWork + `)`

const imagesOfWork = ` FROM instances i WHERE i.pixels = work.pixels AND i.archive` + unindexed + ` = work.archive`

func workFields(w *record.Work) []any {
	return []any{&w.ID, &w.Archive, &w.Pixels, &w.Patient, &w.Study, &w.ImageUID, &w.Topic, asJSON{&w.Act}}
}

// History returns all the work on a picture in an archive.
func (q Queries) History(ctx context.Context, archive, pixels string) (record.History, error) {
	work, err := queryAll(ctx, q, workFields, selectWork+` WHERE `+ofPicture, pixels, archive)
	return record.NewHistory(work), err
}

// WorkInStudy returns the work on a topic that was done in one patient's study, on any of its pictures.
func (q Queries) WorkInStudy(ctx context.Context, archive, patientKey, study, topic string) (record.History, error) {
	const query = selectWork + ` WHERE study = $1 AND patient = $2 AND archive = $3 AND topic = $4`
	work, err := queryAll(ctx, q, workFields, query, study, patientKey, archive, topic)
	return record.NewHistory(work), err
}

// StudyHasWork tells whether there may be work on the picture of any image in a study. If it says no, there is none.
func (q Queries) StudyHasWork(ctx context.Context, study string) (bool, error) {
	const query = `SELECT EXISTS (SELECT 1 FROM instances WHERE study_instance_uid = $1 AND (last_work > 0 OR behind))`
	return queryValue[bool](ctx, q, query, study)
}

// EveryInstanceOfPicture returns the records of all the images in an archive that have a picture.
func (q Queries) EveryInstanceOfPicture(ctx context.Context, archive, pixels string) ([]*record.Instance, error) {
	return queryAll(ctx, q, instanceFields, selectInstances+` WHERE `+ofPicture, pixels, archive)
}

// SaveWork adds to the history of a picture. It marks the images that have the picture as behind, and returns their IDs.
func (tx *Tx) SaveWork(ctx context.Context, w *record.Work) (behind []int64, err error) {
	if err := tx.InsertWork(ctx, w); err != nil {
		return nil, err
	}
	return tx.markPictureBehind(ctx, w)
}

// replaceAct is [Tx.SaveWork] for stored work whose act has changed. The work gets a new ID, so that a change of an
// image that is under way starts again, and does not save what the act said before.
func (tx *Tx) replaceAct(ctx context.Context, w *record.Work) (behind []int64, err error) {
	const kept = `archive, pixels, patient, study, image_uid, topic, last_patient, last_seen, question`
	const insert = `INSERT INTO work (` + kept + `, act) SELECT ` + kept + `, $2 FROM work WHERE id = $1`
	if err := tx.exec(ctx, insert, w.ID, asJSON{w.Act}); err != nil {
		return nil, err
	}
	if err := tx.exec(ctx, `DELETE FROM work WHERE id = $1`, w.ID); err != nil {
		return nil, err
	}
	return tx.markPictureBehind(ctx, w)
}

// markPictureBehind marks the images that have the picture of some work, and returns their IDs.
func (tx *Tx) markPictureBehind(ctx context.Context, w *record.Work) ([]int64, error) {
	const mark = `UPDATE instances SET behind = TRUE WHERE ` + ofPicture + ` RETURNING id`
	return queryValues[int64](ctx, tx.Queries, mark, w.Pixels, w.Archive)
}

// InsertWork adds to the history of a picture. The same transaction must save each image that has the picture, or mark
// it as behind.
func (tx *Tx) InsertWork(ctx context.Context, w *record.Work) error {
	const insert = `INSERT INTO work
		(archive, pixels, patient, study, image_uid, topic, act, last_patient, last_seen, question)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $3, $8, $9)`
	now := time.Now().UnixMilli()
	values := []any{w.Archive, w.Pixels, w.Patient, w.Study, w.ImageUID, w.Topic, asJSON{w.Act}, now, w.Question}
	return tx.exec(ctx, insert, values...)
}

// LastWork returns the greatest ID of the work on a picture, or 0.
func (q Queries) LastWork(ctx context.Context, archive, pixels string) (int64, error) {
	return queryValue[int64](ctx, q, `SELECT COALESCE(MAX(id), 0) FROM work WHERE `+ofPicture, pixels, archive)
}

// MarkBehind notes that an image's record or reports must be looked at again.
func (tx *Tx) MarkBehind(ctx context.Context, instanceID int64) error {
	return tx.exec(ctx, `UPDATE instances SET behind = TRUE WHERE id = $1`, instanceID)
}

// PictureLeft notes when, and as whose, an image's picture left the catalogue. Its work is kept from then on for a
// time, and forgetting that patient still finds the models that learnt it.
func (tx *Tx) PictureLeft(ctx context.Context, i *record.Instance) error {
	if err := tx.saveTrainingPatientOf(ctx, i); err != nil {
		return err
	}
	return tx.PicturesSeen(ctx, i, time.Now())
}

// PicturesSeen notes that the catalogue had an image's picture, and those of its other frames, at a time.
func (tx *Tx) PicturesSeen(ctx context.Context, i *record.Instance, at time.Time) error {
	const statement = `UPDATE %s SET last_patient = $3, last_seen = $4 WHERE ` + ofPicture
	pictures := slices.AppendSeq([]string{i.Pixels}, maps.Values(i.FrameChoice.Pixels))
	for _, pixels := range pictures {
		if err := tx.execOnWork(ctx, statement, pixels, i.Archive, i.PatientKey(), at.UnixMilli()); err != nil {
			return err
		}
	}
	return nil
}

// WorkOnTopic returns the work on a topic, on all pictures. It reads the whole table.
func (q Queries) WorkOnTopic(ctx context.Context, topic string) ([]*record.Work, error) {
	return queryAll(ctx, q, workFields, selectWork+` WHERE topic = $1`, topic)
}

// CountCorrectionWork returns how many times a picture has been corrected, or has had its correction withdrawn.
// It reads the whole table.
func (q Queries) CountCorrectionWork(ctx context.Context) (int, error) {
	return queryValue[int](ctx, q, `SELECT COUNT(*) FROM work WHERE topic = $1`, record.TagTopic)
}

// tablesOfWork have what people have made of a picture, and keep it for a time once the picture is absent.
// A statement calls each of them "work", as [pictureIsAbsent] does.
var tablesOfWork = []string{"work", "marking_drafts"}

// execOnWork runs a statement on each of the [tablesOfWork]. The format has %s for the table.
func (tx *Tx) execOnWork(ctx context.Context, format string, args ...any) error {
	for _, table := range tablesOfWork {
		if err := tx.exec(ctx, fmt.Sprintf(format, table+" AS work"), args...); err != nil {
			return err
		}
	}
	return nil
}

// DeleteAbsentWork removes the work and the drafts on the pictures that have been absent since before a time.
func (s *Store) DeleteAbsentWork(ctx context.Context, before time.Time) error {
	return s.Update(ctx, func(tx *Tx) error {
		return tx.execOnWork(ctx, `DELETE FROM %s WHERE last_seen < $1 AND `+pictureIsAbsent, before.UnixMilli())
	})
}

// deleteWorkOf removes a patient's findings, and the work and the drafts on the pictures that were last theirs. Their
// images must have been removed before. What is on a picture that is now another patient's stays, under that patient's
// key alone.
func (tx *Tx) deleteWorkOf(ctx context.Context, patientKey string) error {
	const deleteFindings = `DELETE FROM work WHERE patient = $1 AND topic LIKE '` + record.FindingsTopic + `%'`
	if err := tx.exec(ctx, deleteFindings, patientKey); err != nil {
		return err
	}
	const deleteOnAbsent = `DELETE FROM %s WHERE last_patient = $1 AND ` + pictureIsAbsent
	if err := tx.execOnWork(ctx, deleteOnAbsent, patientKey); err != nil {
		return err
	}

	// What is left is on pictures that are in the catalogue, or were there last, as another patient's.
	const replaceLastPatient = `UPDATE %s SET last_patient = (SELECT MIN(i.patient)` + imagesOfWork + `)
		WHERE last_patient = $1`
	if err := tx.execOnWork(ctx, replaceLastPatient, patientKey); err != nil {
		return err
	}
	const replaceOrigin = `UPDATE work SET patient = last_patient, study = '', image_uid = '' WHERE patient = $1`
	return tx.exec(ctx, replaceOrigin, patientKey)
}
