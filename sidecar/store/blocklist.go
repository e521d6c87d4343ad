package store

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"example.com/akin/sidecar/record"
)

// The blocklist is the table bars. It has each key as its [Queries.BlocklistHash].
// Its column since is NULL for a key that is blocked for good, or until a rejection is revoked.

// Block puts a key on the blocklist for good.
func (s *Store) Block(ctx context.Context, key record.BlocklistKey) error {
	return s.BlockHashes(ctx, []string{s.BlocklistHash(key)})
}

// BlockHashes is [Store.Block] for keys that are given as their [Queries.BlocklistHash].
// It also erases the removals of a patient among them, which can be found only by that hash.
func (s *Store) BlockHashes(ctx context.Context, hashes []string) error {
	return s.Update(ctx, func(tx *Tx) error {
		for _, hash := range hashes {
			if err := tx.exec(ctx, `INSERT INTO bars (hash) VALUES ($1) ON CONFLICT DO NOTHING`, hash); err != nil {
				return err
			}
			if err := tx.deleteRemovalsOf(ctx, hash); err != nil {
				return err
			}
		}
		return nil
	})
}

// BlockSince puts a key on the blocklist until [Store.Unblock] is called with a later time.
// If the key is there already, the later of the two times counts.
func (s *Store) BlockSince(ctx context.Context, key record.BlocklistKey, since time.Time) error {
	const statement = `INSERT INTO bars (hash, since) VALUES ($1, $2)
		ON CONFLICT (hash) DO UPDATE SET since = $2 WHERE bars.since < $2`
	return s.exec(ctx, statement, s.BlocklistHash(key), since.UnixNano())
}

// Unblock takes a key off the blocklist, if [Store.BlockSince] put it there with a time before at.
func (s *Store) Unblock(ctx context.Context, key record.BlocklistKey, at time.Time) error {
	return s.exec(ctx, `DELETE FROM bars WHERE hash = $1 AND since < $2`, s.BlocklistHash(key), at.UnixNano())
}

// RevokeBlock takes keys off the blocklist, however they were put there. It is for rejections, and never for patients.
func (s *Store) RevokeBlock(ctx context.Context, keys ...record.BlocklistKey) error {
	return s.Update(ctx, func(tx *Tx) error {
		for _, key := range keys {
			if err := tx.exec(ctx, `DELETE FROM bars WHERE hash = $1`, s.BlocklistHash(key)); err != nil {
				return err
			}
		}
		return nil
	})
}

// Blocked tells whether any of a few keys is on the blocklist.
func (q Queries) Blocked(ctx context.Context, keys ...record.BlocklistKey) (bool, error) {
	hashes := make([]string, len(keys))
	for n, key := range keys {
		hashes[n] = q.BlocklistHash(key)
	}
	c := new(conditions)
	addOneOf(c, "hash", hashes)
	return queryValue[bool](ctx, q, `SELECT EXISTS (SELECT 1 FROM bars`+c.where()+`)`, c.args...)
}

// blockedAmong tells which of the keys are on the blocklist, with one query.
func (q Queries) blockedAmong(ctx context.Context, keys ...record.BlocklistKey) (map[record.BlocklistKey]bool, error) {
	keyOf := map[string]record.BlocklistKey{}
	// The hashes may be too many to bind. They are hexadecimal, so it is safe to write them into the query.
	literals := []string{"NULL"}
	for _, key := range keys {
		hash := q.BlocklistHash(key)
		keyOf[hash] = key
		literals = append(literals, "'"+hash+"'")
	}
	hashes, err := queryValues[string](ctx, q, `SELECT hash FROM bars WHERE hash IN (`+strings.Join(literals, ",")+`)`)
	if err != nil {
		return nil, err
	}
	blocked := map[record.BlocklistKey]bool{}
	for _, hash := range hashes {
		blocked[keyOf[hash]] = true
	}
	return blocked, nil
}

// Forgotten tells whether an object belongs to a forgotten patient. It does if it names that patient, or if it has the
// UID of one of their objects, whomever it names.
//
// The exception is a record that the catalogue had under another patient when the UID was blocked. That is a copy
// in an archive with another issuer, and it stays until that patient is forgotten too.
func (q Queries) Forgotten(ctx context.Context, archive, uid, patientKey string) (bool, error) {
	const query = `SELECT hash FROM bars WHERE hash IN ($1, $2)`
	patientHash := q.BlocklistHash(record.ForgottenPatient(patientKey))
	instanceHash := q.BlocklistHash(record.ForgottenInstance(uid))
	blocked, err := queryValues[string](ctx, q, query, patientHash, instanceHash)
	if err != nil || len(blocked) == 0 {
		return false, err
	}
	if slices.Contains(blocked, patientHash) {
		return true, nil
	}

	known, err := q.Instance(ctx, archive, uid)
	if errors.Is(err, record.ErrNotFound) {
		return true, nil
	}
	if err != nil {
		return false, err
	}
	return known.PatientKey() != patientKey, nil
}
