package store

import (
	"context"
	"errors"
	"time"
)

// ErrNameTaken tells that a token of that name exists.
var ErrNameTaken = errors.New("a token of that name exists; revoke it first")

// Tokens and logins are known by the hash of their secret. Their records are
// JSON, of types that belong to the package that checks them.

// AddToken stores a named token.
func (s *Store) AddToken(ctx context.Context, name, hash string, record any) error {
	return s.Update(ctx, func(tx *Tx) error {
		_, err := scalar[string](ctx, tx.Queries, `INSERT INTO tokens VALUES ($1, $2, $3) ON CONFLICT DO NOTHING RETURNING name`, name, hash, asJSON{record})
		if errors.Is(err, ErrNotFound) {
			return ErrNameTaken
		}
		return err
	})
}

// ReplaceToken gives a token another hash and record. It returns [ErrNotFound] if the token has gone meanwhile.
func (s *Store) ReplaceToken(ctx context.Context, old, hash string, record any) error {
	return s.Update(ctx, func(tx *Tx) error {
		_, err := scalar[string](ctx, tx.Queries, `UPDATE tokens SET hash = $1, record = $2 WHERE hash = $3 RETURNING name`, hash, asJSON{record}, old)
		return err
	})
}

// TokenSelection picks tokens. A zero field lets everything through.
type TokenSelection struct{ Name, Hash string }

// Tokens returns the records of the selected tokens, by name.
func Tokens[Record any](ctx context.Context, s *Store, selection TokenSelection) ([]*Record, error) {
	c := new(conditions)
	addIf(c, "name = ?", selection.Name)
	addIf(c, "hash = ?", selection.Hash)
	return list(ctx, s.Queries, jsonField[Record], `SELECT record FROM tokens`+c.where()+` ORDER BY name`, c.args...)
}

func jsonField[T any](record *T) []any { return []any{asJSON{record}} }

// DeleteToken removes a token, if it exists.
func (s *Store) DeleteToken(ctx context.Context, hash string) error {
	return s.exec(ctx, `DELETE FROM tokens WHERE hash = $1`, hash)
}

// AddLogin stores a session or a login link, and clears away those that have expired.
func (s *Store) AddLogin(ctx context.Context, hash string, record any, expires time.Time) error {
	return s.Update(ctx, func(tx *Tx) error {
		if err := tx.exec(ctx, `DELETE FROM logins WHERE expires_at <= $1`, time.Now().UnixMilli()); err != nil {
			return err
		}
		return tx.exec(ctx, `INSERT INTO logins VALUES ($1, $2, $3)`, hash, asJSON{record}, expires.UnixMilli())
	})
}

// Login returns the record of a login that has not expired.
func Login[Record any](ctx context.Context, s *Store, hash string) (*Record, error) {
	return first(list(ctx, s.Queries, jsonField[Record], `SELECT record FROM logins WHERE hash = $1 AND expires_at > $2`, hash, time.Now().UnixMilli()))
}

// DeleteLogin removes a login. Of several who try at once, all but one get [ErrNotFound].
func (s *Store) DeleteLogin(ctx context.Context, hash string) error {
	return s.Update(ctx, func(tx *Tx) error {
		_, err := scalar[string](ctx, tx.Queries, `DELETE FROM logins WHERE hash = $1 RETURNING hash`, hash)
		return err
	})
}
