package store

import (
	"context"
	"slices"
	"strings"

	"example.com/akin/sidecar/record"
)

// selectPatientKeys selects the key of each patient whom the catalogue, the outbox or the spool knows.
const selectPatientKeys = `SELECT patient FROM instances
	UNION SELECT patient FROM reports
	UNION SELECT patient FROM deliveries
	UNION SELECT patient FROM originals
	UNION SELECT patient FROM refusals WHERE patient <> ''
	UNION SELECT patient FROM work UNION SELECT last_patient FROM work
	UNION SELECT last_patient FROM marking_drafts`

// IssuersOf returns the issuers under which the catalogue, the outbox or the spool knows a patient ID.
func (q Queries) IssuersOf(ctx context.Context, id string) ([]string, error) {
	return q.issuersAmong(ctx, selectPatientKeys, id)
}

// issuersAmong returns the issuers of a patient ID, among the patient keys that a query selects.
// The query's own arguments are numbered from $2.
func (q Queries) issuersAmong(ctx context.Context, selectKeys, id string, args ...any) ([]string, error) {
	// A patient key starts with the issuer, so the key without one is how all the wanted keys end.
	suffix := record.Patient{ID: id}.Key("")
	query := `SELECT patient FROM (` + selectKeys + `) AS known
		WHERE substr(patient, length(patient) - length($1) + 1) = $1`
	keys, err := queryValues[string](ctx, q, query, append([]any{suffix}, args...)...)
	if err != nil {
		return nil, err
	}
	slices.Sort(keys)
	var issuers []string
	for _, key := range keys {
		issuers = append(issuers, strings.TrimSuffix(key, suffix))
	}
	return issuers, nil
}

// PatientsOfStudy returns the patient keys under which the catalogue, the outbox or the spool knows a study.
func (q Queries) PatientsOfStudy(ctx context.Context, studyUID string) ([]string, error) {
	const query = `SELECT patient FROM instances WHERE study_instance_uid = $1
		UNION SELECT patient FROM reports WHERE study_instance_uid = $1
		UNION SELECT patient FROM originals WHERE study_instance_uid = $1
		UNION SELECT patient FROM deliveries WHERE patient = $1
		UNION SELECT patient FROM refusals WHERE patient = $1
		UNION SELECT patient FROM report_texts WHERE study = $1
		UNION SELECT last_patient FROM marking_drafts WHERE last_patient = $1
		UNION SELECT patient FROM work WHERE study = $1`
	return queryValues[string](ctx, q, query, studyUID)
}

// PatientKeys returns the key of every patient whom the database may name, some of them several times.
// An ID that is stored without an issuer is returned under each of the issuers given.
func (q Queries) PatientKeys(ctx context.Context, issuers []string) ([]string, error) {
	keys, err := queryValues[string](ctx, q, selectPatientKeys+` UNION `+selectTextPatients)
	if err != nil {
		return nil, err
	}

	const query = `SELECT issuer, patient_id FROM audit_images WHERE patient_id <> ''
		UNION SELECT '', patient_id FROM drawings WHERE patient_id <> ''`
	patients, err := queryAll(ctx, q, func(p *record.Patient) []any { return []any{&p.Issuer, &p.ID} }, query)
	if err != nil {
		return nil, err
	}
	for _, patient := range patients {
		if patient.Issuer != "" {
			keys = append(keys, patient.Key(""))
			continue
		}
		for _, issuer := range issuers {
			keys = append(keys, record.Patient{Issuer: issuer, ID: patient.ID}.Key(""))
		}
	}

	drawings, err := q.drawingsWithoutPatientID(ctx)
	for _, d := range drawings {
		keys = append(keys, d.Object.StudyInstanceUID)
	}
	return keys, err
}

// InstancesOf returns the UIDs of a patient's objects that the catalogue, the outbox or the spool knows.
func (q Queries) InstancesOf(ctx context.Context, patientKey string) ([]string, error) {
	// The UID in an old report may since have come to name another patient's image in the same archive.
	const query = `SELECT sop_instance_uid FROM instances WHERE patient = $1
		UNION SELECT sop_instance_uid FROM originals WHERE patient = $1
		UNION SELECT subject FROM refusals WHERE patient = $1
		UNION SELECT object_uid FROM report_texts WHERE patient = $1 AND object_uid <> ''
		UNION SELECT image_uid FROM reports WHERE patient = $1 AND NOT EXISTS (
			SELECT 1 FROM instances i WHERE i.sop_instance_uid = reports.image_uid AND i.archive = reports.archive)`
	return queryValues[string](ctx, q, query, patientKey)
}

// EraseDrawingsOnImagesOf removes the drawings on a patient's images, whomever their objects name.
// It finds them by the images' records, so it must come before those are removed.
func (s *Store) EraseDrawingsOnImagesOf(ctx context.Context, patientKey string) error {
	const statement = `DELETE FROM drawings
		WHERE (image_uid, archive) IN (SELECT sop_instance_uid, archive FROM instances WHERE patient = $1)`
	return s.exec(ctx, statement, patientKey)
}

func (q Queries) drawingsWithoutPatientID(ctx context.Context) ([]*record.Drawing, error) {
	return queryAll(ctx, q, jsonField[record.Drawing], `SELECT record FROM drawings WHERE patient_id = ''`)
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
