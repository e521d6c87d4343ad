package store

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
)

// IssuersOf returns the issuers under which the catalogue, the outbox or the spool knows a patient ID.
func (q Queries) IssuersOf(ctx context.Context, id string) (issuers []string, err error) {
	suffix := Patient{ID: id}.Key("")
	keys, err := q.counts(ctx, `SELECT patient, COUNT(*) FROM (SELECT patient FROM instances UNION SELECT patient FROM reports
		UNION SELECT patient FROM originals) AS known WHERE substr(patient, length(patient) - length($1) + 1) = $1 GROUP BY patient`, suffix)
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		issuers = append(issuers, strings.TrimSuffix(key, suffix))
	}
	return issuers, err
}

// taught starts the scope of the notes that name the models which learnt from a patient. They outlive the images.
const taught = "taught/"

// NoteTaught records that a model learnt from a patient.
func (tx *Tx) NoteTaught(ctx context.Context, model, patient string) error {
	return tx.exec(ctx, `INSERT INTO notes VALUES ($1, $2, $2) ON CONFLICT DO NOTHING`, taught+PatientBar(patient), model)
}

// ModelsTrainedOn returns the names of the site's models that learnt from a patient's images.
func (q Queries) ModelsTrainedOn(ctx context.Context, patient string) ([]string, error) {
	models, err := q.counts(ctx, `SELECT value, COUNT(*) FROM notes WHERE scope = $1 GROUP BY value`, taught+PatientBar(patient))
	return slices.Sorted(maps.Keys(models)), err
}

// EraseTraces removes what names a patient outside the records of their images:
// their reports, the markings that wait for an image in the archives given, and
// their ID in the audit log, which the pseudonym replaces.
func (tx *Tx) EraseTraces(ctx context.Context, p Patient, key string, archives []string, pseudonym string) error {
	err := cmp.Or(
		tx.countSent(ctx, -1, `patient = $1 AND state`+unindexed+` = $2`, key, Sent),
		tx.exec(ctx, `DELETE FROM reports WHERE patient = $1`, key))
	if err != nil || p.ID == "" {
		return err
	}
	drawings := new(conditions)
	drawings.add("patient_id = ?", p.ID)
	addIn(drawings, "archive", append([]string{}, archives...))
	return cmp.Or(
		tx.exec(ctx, `DELETE FROM drawings`+drawings.where(), drawings.args...),
		tx.exec(ctx, `UPDATE audit_images SET patient_id = $3 WHERE patient_id = $1 AND issuer IN ($2, '')`, p.ID, p.Issuer, pseudonym),
		tx.exec(ctx, `UPDATE audit_entries SET target = $2 WHERE target = $1`, p.ID, pseudonym),
	)
}

// Scrub removes the copies of deleted rows that the write-ahead log still holds. The file itself has them zeroed.
// PostgreSQL keeps such copies until it vacuums and reuses their room, which no client can hasten.
func (s *Store) Scrub(ctx context.Context) error {
	if s.postgres != nil {
		return nil
	}
	s.write.Lock()
	defer s.write.Unlock()
	_, err := s.db.ExecContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`)
	return err
}
