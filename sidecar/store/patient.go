package store

import (
	"context"
	"slices"
	"strings"

	"example.com/akin/sidecar/record"
)

// IssuersOf returns the issuers under which the catalogue, the outbox or the spool knows a patient ID.
func (q Queries) IssuersOf(ctx context.Context, id string) ([]string, error) {
	// A patient key starts with the issuer, so the key without one is how all the wanted keys end.
	suffix := record.Patient{ID: id}.Key("")
	const query = `SELECT patient FROM (
			SELECT patient FROM instances UNION SELECT patient FROM reports UNION SELECT patient FROM originals
		) AS known
		WHERE substr(patient, length(patient) - length($1) + 1) = $1`
	keys, err := queryValues[string](ctx, q, query, suffix)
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

// EraseTraces removes what names a patient outside the records of their images. That is their reports, their
// drawings in the archives given, and their ID in the audit log, which the pseudonym replaces.
// key is the patient key.
func (tx *Tx) EraseTraces(
	ctx context.Context, p record.Patient, key string, archives []string, pseudonym string,
) error {
	if err := tx.deleteReportsOf(ctx, key); err != nil {
		return err
	}
	if p.ID == "" {
		// Drawings and the audit log know a patient only by the ID.
		return nil
	}
	if err := tx.deleteDrawingsOf(ctx, p.ID, archives); err != nil {
		return err
	}
	return tx.pseudonymiseAudit(ctx, p, pseudonym)
}
