package store

import (
	"context"
	"strings"
	"time"

	"example.com/akin/sidecar/record"
)

// The blocklist is the table bars. Its column since is NULL for a key that is blocked for good.

// Block puts a key on the blocklist for good.
func (s *Store) Block(ctx context.Context, key record.BlocklistKey) error {
	return s.exec(ctx, `INSERT INTO bars (hash) VALUES ($1) ON CONFLICT DO NOTHING`, key)
}

// BlockSince puts a key on the blocklist until [Store.Unblock] is called with a later time.
// If the key is there already, the later of the two times counts.
func (s *Store) BlockSince(ctx context.Context, key record.BlocklistKey, since time.Time) error {
	const statement = `INSERT INTO bars (hash, since) VALUES ($1, $2)
		ON CONFLICT (hash) DO UPDATE SET since = $2 WHERE bars.since < $2`
	return s.exec(ctx, statement, key, since.UnixNano())
}

// Unblock takes a key off the blocklist, if [Store.BlockSince] put it there with a time before at.
func (s *Store) Unblock(ctx context.Context, key record.BlocklistKey, at time.Time) error {
	return s.exec(ctx, `DELETE FROM bars WHERE hash = $1 AND since < $2`, key, at.UnixNano())
}

// Blocked tells whether a key is on the blocklist.
func (q Queries) Blocked(ctx context.Context, key record.BlocklistKey) (bool, error) {
	return queryValue[bool](ctx, q, `SELECT EXISTS (SELECT 1 FROM bars WHERE hash = $1)`, key)
}

// forgottenAmong returns the pseudonyms of those of the patients who have been forgotten.
func (q Queries) forgottenAmong(ctx context.Context, patients []record.Patient) (map[record.Patient]string, error) {
	patientOf := map[record.BlocklistKey]record.Patient{}
	// The keys may be too many to bind. They are hexadecimal, so it is safe to write them into the query.
	literals := []string{"NULL"}
	for _, patient := range patients {
		key := record.ForgottenPatient(patient.Key(""))
		patientOf[key] = patient
		literals = append(literals, "'"+string(key)+"'")
	}
	query := `SELECT hash FROM bars WHERE hash IN (` + strings.Join(literals, ",") + `)`
	blocked, err := queryValues[record.BlocklistKey](ctx, q, query)
	if err != nil {
		return nil, err
	}
	pseudonyms := map[record.Patient]string{}
	for _, key := range blocked {
		pseudonyms[patientOf[key]] = key.Pseudonym()
	}
	return pseudonyms, nil
}
