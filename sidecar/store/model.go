package store

import (
	"context"

	"example.com/akin/sidecar/record"
)

// Models returns all the models that the site has trained, oldest first.
func (q Queries) Models(ctx context.Context) ([]*record.Model, error) {
	return queryAll(ctx, q, jsonField[record.Model], `SELECT record FROM models ORDER BY version`)
}

// SaveModel writes a model's record, in place of any with its version.
func (tx *Tx) SaveModel(ctx context.Context, m *record.Model) error {
	const statement = `INSERT INTO models (version, record) VALUES ($1, $2)
		ON CONFLICT (version) DO UPDATE SET record = $2`
	return tx.exec(ctx, statement, m.Version, asJSON{m})
}
