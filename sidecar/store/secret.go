package store

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"strings"

	"example.com/akin/sidecar/record"
)

// A patient ID is short, so a plain hash of one can be reversed by trying every ID. Each hash that stands for a
// patient is therefore keyed with a secret of the installation. The secret is in the database, so that the nodes of
// a cluster share it and a backup carries it.

const (
	// secretTable is the only table that has a row in a new database.
	secretTable = "installation"

	pseudonymPrefix = "forgotten-"
	pseudonymDigits = 12
)

// KeyedHash returns the HMAC-SHA256 of a text under the installation's secret, in hexadecimal.
func (q Queries) KeyedHash(text string) string {
	mac := hmac.New(sha256.New, []byte(q.secret))
	mac.Write([]byte(text))
	return hex.EncodeToString(mac.Sum(nil))
}

// BlocklistHash returns the form in which a key is stored.
func (q Queries) BlocklistHash(key record.BlocklistKey) string { return q.KeyedHash(string(key)) }

// Pseudonym returns what the audit log has in place of the ID of a forgotten patient.
func (q Queries) Pseudonym(patientKey string) string {
	// The audit log of a database without a secret has only these digits, and must convert to the same pseudonym.
	digits := record.ForgottenPatient(patientKey)[:pseudonymDigits]
	return q.keyPseudonym(pseudonymPrefix + string(digits))
}

func (q Queries) keyPseudonym(unkeyed string) string {
	return pseudonymPrefix + q.KeyedHash(unkeyed)[:pseudonymDigits]
}

func (q Queries) readSecret(ctx context.Context) (string, error) {
	return queryValue[string](ctx, q, `SELECT secret FROM installation`)
}

// loadSecret reads the installation's secret. If there is none yet, it makes one.
func (s *Store) loadSecret(ctx context.Context) (err error) {
	s.secret, err = s.readSecret(ctx)
	if !errors.Is(err, record.ErrNotFound) {
		return err
	}
	if err := s.Update(ctx, func(tx *Tx) error { return tx.createSecret(ctx) }); err != nil {
		return err
	}
	s.secret, err = s.readSecret(ctx)
	if err != nil {
		return err
	}
	return s.PurgeDeleted(ctx)
}

// createSecret makes the secret, and keys the hashes that were stored without one.
// It does nothing if another process has made the secret meanwhile.
func (tx *Tx) createSecret(ctx context.Context) error {
	if _, err := tx.readSecret(ctx); !errors.Is(err, record.ErrNotFound) {
		return err
	}
	tx.secret = rand.Text()
	if err := tx.exec(ctx, `INSERT INTO installation (secret) VALUES ($1)`, tx.secret); err != nil {
		return err
	}

	keyTrainingScope := func(scope string) string {
		return trainingScopePrefix + tx.KeyedHash(strings.TrimPrefix(scope, trainingScopePrefix))
	}
	pseudonymPattern := pseudonymPrefix + strings.Repeat("_", pseudonymDigits)
	for _, column := range []unkeyedColumn{
		{table: "bars", name: "hash", pattern: "%", convert: tx.KeyedHash},
		{table: "notes", name: "scope", pattern: trainingScopePrefix + "%", convert: keyTrainingScope},
		{table: "audit_images", name: "patient_id", pattern: pseudonymPattern, convert: tx.keyPseudonym},
		{table: "audit_entries", name: "target", pattern: pseudonymPattern, convert: tx.keyPseudonym},
	} {
		if err := tx.keyColumn(ctx, column); err != nil {
			return err
		}
	}
	return nil
}

// unkeyedColumn is a column in which the values that match a pattern for LIKE are hashes without a key.
type unkeyedColumn struct {
	table, name, pattern string
	convert              func(string) string
}

func (tx *Tx) keyColumn(ctx context.Context, c unkeyedColumn) error {
	query := `SELECT DISTINCT ` + c.name + ` FROM ` + c.table + ` WHERE ` + c.name + ` LIKE $1`
	values, err := queryValues[string](ctx, tx.Queries, query, c.pattern)
	if err != nil {
		return err
	}
	statement := `UPDATE ` + c.table + ` SET ` + c.name + ` = $1 WHERE ` + c.name + ` = $2`
	for _, value := range values {
		if err := tx.exec(ctx, statement, c.convert(value), value); err != nil {
			return err
		}
	}
	return nil
}
