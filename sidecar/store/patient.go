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

func (q Queries) drawingsWithoutPatientID(ctx context.Context) ([]*record.Drawing, error) {
	return queryAll(ctx, q, jsonField[record.Drawing], `SELECT record FROM drawings WHERE patient_id = ''`)
}
