package store

import (
	"context"
	"database/sql"

	"example.com/akin/sidecar/record"
)

// SaveMiniature writes the encoded miniature of a radiograph, in place of any that it had.
func (tx *Tx) SaveMiniature(ctx context.Context, instanceID int64, picture []byte) error {
	const statement = `INSERT INTO miniatures (instance, picture) VALUES ($1, $2)
		ON CONFLICT (instance) DO UPDATE SET picture = $2`
	return tx.exec(ctx, statement, instanceID, picture)
}

// AddMissingMiniature is [Tx.SaveMiniature] for a caller that does not hold the image's lock. It does nothing if the
// image has been removed meanwhile, or has got a miniature, which may be of newer pixels.
func (tx *Tx) AddMissingMiniature(ctx context.Context, instanceID int64, picture []byte) error {
	const statement = `INSERT INTO miniatures (instance, picture) SELECT id, $2 FROM instances WHERE id = $1
		ON CONFLICT (instance) DO NOTHING`
	return tx.exec(ctx, statement, instanceID, picture)
}

// Miniatures returns the encoded miniatures of those of the instances that have one, by ID.
func (q Queries) Miniatures(ctx context.Context, ids []int64) (map[int64][]byte, error) {
	found := make(map[int64][]byte, len(ids))
	scan := func(rows *sql.Rows) error {
		var id int64
		var picture []byte
		if err := rows.Scan(&id, &picture); err != nil {
			return err
		}
		found[id] = picture
		return nil
	}
	err := q.eachRow(ctx, scan, `SELECT instance, picture FROM miniatures WHERE instance IN `+idList(ids))
	return found, err
}

// RadiographsWithoutMiniature returns up to limit of their IDs that are below before, newest first.
func (q Queries) RadiographsWithoutMiniature(ctx context.Context, before int64, limit int) ([]int64, error) {
	const query = `SELECT id FROM instances
		WHERE id < $1 AND kind` + unindexed + ` = $2 AND NOT EXISTS (SELECT 1 FROM miniatures WHERE instance = id)
		ORDER BY id DESC LIMIT $3`
	return queryValues[int64](ctx, q, query, before, record.Radiograph, limit)
}
