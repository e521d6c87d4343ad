package store

import (
	"context"
	"slices"
	"strings"
	"time"

	"example.com/akin/sidecar/record"
)

// auditImagesPerStatement bounds the rows of one INSERT, since a statement takes only so many arguments.
const auditImagesPerStatement = 16

const auditImageColumns = `entry, archive, kind, issuer, patient_id, study_instance_uid, sop_instance_uid`

// SaveAudit writes entries in one transaction, and sets the IDs of the new ones. An entry that has an ID gets its
// status, target and images replaced. A patient who has been forgotten is written under the pseudonym.
func (s *Store) SaveAudit(ctx context.Context, entries []*record.AuditEntry) error {
	return s.Update(ctx, func(tx *Tx) error {
		pseudonyms, err := tx.pseudonymsFor(ctx, entries)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			id, err := tx.saveAuditEntry(ctx, entry)
			if err != nil {
				return err
			}
			if err := tx.insertAuditImages(ctx, id, withPseudonyms(entry.Images, pseudonyms)); err != nil {
				return err
			}
			// If the transaction fails, a new entry must still count as new when it is saved again.
			tx.AfterCommit(func() { entry.ID = id })
		}
		return nil
	})
}

// pseudonymsFor returns the pseudonym for each image of the entries that is a forgotten patient's.
func (q Queries) pseudonymsFor(
	ctx context.Context,
	entries []*record.AuditEntry,
) (map[record.AuditImage]string, error) {
	patientKeys := map[record.AuditImage]string{}
	var keys []record.BlocklistKey
	for _, entry := range entries {
		for _, image := range entry.Images {
			if _, seen := patientKeys[image]; seen || image.PatientID == "" {
				continue
			}
			patientKey := record.Patient{Issuer: image.Issuer, ID: image.PatientID}.Key("")
			patientKeys[image] = patientKey
			keys = append(keys, record.ForgottenPatient(patientKey), record.ForgottenInstance(image.SOPInstanceUID))
		}
	}
	// One query rules out nearly every image.
	blocked, err := q.blockedAmong(ctx, keys...)
	if err != nil || len(blocked) == 0 {
		return nil, err
	}

	pseudonyms := map[record.AuditImage]string{}
	for image, patientKey := range patientKeys {
		if !blocked[record.ForgottenPatient(patientKey)] && !blocked[record.ForgottenInstance(image.SOPInstanceUID)] {
			continue
		}
		forgotten, err := q.Forgotten(ctx, image.Archive, image.SOPInstanceUID, patientKey)
		if err != nil {
			return nil, err
		}
		if forgotten {
			pseudonyms[image] = q.Pseudonym(patientKey)
		}
	}
	return pseudonyms, nil
}

// withPseudonyms returns a copy of the images in which each patient who has a pseudonym goes by it.
// Such a patient's images lose their study, and so do those without a patient ID, whose study is their patient key.
func withPseudonyms(images []record.AuditImage, pseudonyms map[record.AuditImage]string) []record.AuditImage {
	images = slices.Clone(images)
	for n, image := range images {
		pseudonym, forgotten := pseudonyms[image]
		if forgotten {
			images[n].PatientID = pseudonym
		}
		if forgotten || image.PatientID == "" {
			images[n].StudyInstanceUID = ""
		}
	}
	return images
}

// saveAuditEntry inserts or updates the row of an entry, and leaves it with no images.
func (tx *Tx) saveAuditEntry(ctx context.Context, e *record.AuditEntry) (id int64, err error) {
	if e.ID == 0 {
		const insert = `INSERT INTO audit_entries (at, caller, via, address, operation, target, changes, status)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8) RETURNING id`
		caller := indexable(e.Caller)
		args := []any{e.At.UnixMilli(), caller, e.Via, e.Address, e.Operation, e.Target, e.Changes, e.Status}
		return queryValue[int64](ctx, tx.Queries, insert, args...)
	}
	const update = `UPDATE audit_entries SET status = $1, target = $2 WHERE id = $3`
	if err := tx.exec(ctx, update, e.Status, e.Target, e.ID); err != nil {
		return 0, err
	}
	return e.ID, tx.exec(ctx, `DELETE FROM audit_images WHERE entry = $1`, e.ID)
}

func (tx *Tx) insertAuditImages(ctx context.Context, entryID int64, images []record.AuditImage) error {
	for batch := range slices.Chunk(images, auditImagesPerStatement) {
		var bound arguments
		var rows []string
		for _, i := range batch {
			patientID := indexable(i.PatientID)
			values := []any{entryID, i.Archive, i.Kind, i.Issuer, patientID, i.StudyInstanceUID, i.SOPInstanceUID}
			rows = append(rows, bound.bind("(?, ?, ?, ?, ?, ?, ?)", values...))
		}
		statement := `INSERT INTO audit_images (` + auditImageColumns + `) VALUES ` + strings.Join(rows, ", ")
		if err := tx.exec(ctx, statement, bound.args...); err != nil {
			return err
		}
	}
	return nil
}

// PruneAudit removes the entries from before a time. It takes a few at a time, so that other writers do not wait long.
func (s *Store) PruneAudit(ctx context.Context, before time.Time) error {
	const batch = `SELECT id FROM audit_entries WHERE at < $1 LIMIT 500`
	for {
		count, err := queryValue[int](ctx, s.Queries, `SELECT COUNT(*) FROM (`+batch+`) AS batch`, before.UnixMilli())
		if err != nil {
			return err
		}
		if count == 0 {
			return nil
		}
		if err := s.exec(ctx, `DELETE FROM audit_entries WHERE id IN (`+batch+`)`, before.UnixMilli()); err != nil {
			return err
		}
	}
}

// AuditedIssuersOf returns the issuers under which the audit log names a patient ID.
func (q Queries) AuditedIssuersOf(ctx context.Context, id string) ([]string, error) {
	const query = `SELECT DISTINCT issuer FROM audit_images WHERE patient_id = $1 AND issuer <> '' ORDER BY issuer`
	return queryValues[string](ctx, q, query, indexable(id))
}

// pseudonymiseAudit puts a pseudonym in place of a patient's ID throughout the audit log.
func (tx *Tx) pseudonymiseAudit(ctx context.Context, p record.Patient, pseudonym string) error {
	const inImages = `UPDATE audit_images SET patient_id = $3, study_instance_uid = ''
		WHERE patient_id = $1 AND issuer IN ($2, '')`
	if err := tx.exec(ctx, inImages, indexable(p.ID), p.Issuer, pseudonym); err != nil {
		return err
	}
	// Another operation's target, such as the number of a message, can equal the ID only by chance.
	const inTargets = `UPDATE audit_entries SET target = $2 WHERE target = $1 AND operation = $3`
	return tx.exec(ctx, inTargets, p.ID, pseudonym, record.ReadAuditLogOperation)
}
