package store

import (
	"context"
	"errors"

	"example.com/akin/sidecar/record"
)

// A token is known by the hash of its secret. Its details are stored as JSON, and their type belongs to the package
// that checks tokens.

// ErrNameTaken tells that a token of that name exists.
var ErrNameTaken = errors.New("a token of that name exists; revoke it first")

// AddToken stores a named token, or returns [ErrNameTaken].
func (s *Store) AddToken(ctx context.Context, name, hash string, details any) error {
	const statement = `INSERT INTO tokens (name, hash, record) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`
	added, err := s.execChanged(ctx, statement, name, hash, asJSON{details})
	if err != nil {
		return err
	}
	if !added {
		return ErrNameTaken
	}
	return nil
}

// ReplaceToken gives a token another hash and other details.
// It returns [record.ErrNotFound] if the token has gone meanwhile.
func (s *Store) ReplaceToken(ctx context.Context, oldHash, newHash string, details any) error {
	const statement = `UPDATE tokens SET hash = $1, record = $2 WHERE hash = $3`
	replaced, err := s.execChanged(ctx, statement, newHash, asJSON{details}, oldHash)
	if err != nil {
		return err
	}
	if !replaced {
		return record.ErrNotFound
	}
	return nil
}

// TokenSelection picks tokens. A zero field lets everything through.
type TokenSelection struct{ Name, Hash string }

// Tokens returns the details of the selected tokens, in the order of their names.
func Tokens[Details any](ctx context.Context, s *Store, selection TokenSelection) ([]*Details, error) {
	c := new(conditions)
	addIfSet(c, "name = ?", selection.Name)
	addIfSet(c, "hash = ?", selection.Hash)
	query := `SELECT record FROM tokens` + c.where() + ` ORDER BY name`
	return queryAll(ctx, s.Queries, jsonField[Details], query, c.args...)
}

// DeleteToken removes a token, if it exists.
func (s *Store) DeleteToken(ctx context.Context, hash string) error {
	return s.exec(ctx, `DELETE FROM tokens WHERE hash = $1`, hash)
}
