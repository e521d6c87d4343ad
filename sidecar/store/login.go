package store

import (
	"context"
	"time"

	"example.com/akin/sidecar/record"
)

// A login is a browser's session, a login link that has not been used, or the note of a log-out. Like a token, it is
// known by a hash, and its details are stored as JSON.

// AddLogin stores a login, and removes those that have expired.
func (s *Store) AddLogin(ctx context.Context, hash string, details any, expires time.Time) error {
	return s.Update(ctx, func(tx *Tx) error {
		if err := tx.exec(ctx, `DELETE FROM logins WHERE expires_at <= $1`, time.Now().UnixMilli()); err != nil {
			return err
		}
		const statement = `INSERT INTO logins (hash, record, expires_at) VALUES ($1, $2, $3)`
		return tx.exec(ctx, statement, hash, asJSON{details}, expires.UnixMilli())
	})
}

// Login returns the details of a login that has not expired, or [record.ErrNotFound].
func Login[Details any](ctx context.Context, s *Store, hash string) (*Details, error) {
	const query = `SELECT record FROM logins WHERE hash = $1 AND expires_at > $2`
	return queryOne(ctx, s.Queries, jsonField[Details], query, hash, time.Now().UnixMilli())
}

// DeleteLogin removes a login. Of several callers who try at once, all but one get [record.ErrNotFound].
func (s *Store) DeleteLogin(ctx context.Context, hash string) error {
	deleted, err := s.execChanged(ctx, `DELETE FROM logins WHERE hash = $1`, hash)
	if err != nil {
		return err
	}
	if !deleted {
		return record.ErrNotFound
	}
	return nil
}

// DeleteLogins ends every session and login link.
func (s *Store) DeleteLogins(ctx context.Context) error { return s.exec(ctx, `DELETE FROM logins`) }
