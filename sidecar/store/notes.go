package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"

	"example.com/akin/sidecar/record"
)

// Notes is a small durable map of JSON values, for cursors and the like.
type Notes struct {
	store *Store
	scope string
}

// Notes returns the notes of one scope.
func (s *Store) Notes(scope string) Notes { return Notes{store: s, scope: scope} }

// Get reads a note into value, and tells whether there is one.
func (n Notes) Get(ctx context.Context, name string, value any) (bool, error) {
	const query = `SELECT value FROM notes WHERE scope = $1 AND name = $2`
	text, err := queryValue[string](ctx, n.store.Queries, query, n.scope, name)
	if errors.Is(err, record.ErrNotFound) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return true, json.Unmarshal([]byte(text), value)
}

// Each calls visit for every note.
func (n Notes) Each(ctx context.Context, visit func(name string, value []byte) error) error {
	scan := func(rows *sql.Rows) error {
		var name, value string
		if err := rows.Scan(&name, &value); err != nil {
			return err
		}
		return visit(name, []byte(value))
	}
	return n.store.eachRow(ctx, scan, `SELECT name, value FROM notes WHERE scope = $1`, n.scope)
}

// Put writes notes, all or none. A nil value removes its note.
func (n Notes) Put(ctx context.Context, values map[string]any) error {
	if len(values) == 0 {
		return nil
	}
	return n.store.Update(ctx, func(tx *Tx) error {
		for name, value := range values {
			if err := tx.putNote(ctx, n.scope, name, value); err != nil {
				return err
			}
		}
		return nil
	})
}

// PutIn writes one note as part of a transaction. A nil value removes it.
func (n Notes) PutIn(ctx context.Context, tx *Tx, name string, value any) error {
	return tx.putNote(ctx, n.scope, name, value)
}

func (tx *Tx) putNote(ctx context.Context, scope, name string, value any) error {
	if value == nil {
		return tx.exec(ctx, `DELETE FROM notes WHERE scope = $1 AND name = $2`, scope, name)
	}
	const statement = `INSERT INTO notes (scope, name, value) VALUES ($1, $2, $3)
		ON CONFLICT (scope, name) DO UPDATE SET value = $3`
	return tx.exec(ctx, statement, scope, name, asJSON{value})
}
