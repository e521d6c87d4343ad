package store

import (
	"context"

	"example.com/akin/sidecar/record"
)

// Revision returns the latest revision of any instance of a kind, or 0 if none has one.
//
// An instance gets the next revision whenever it is saved or deleted. To bring an index up to date, read the
// revision first, and then the instances that were revised after the one that the index had.
func (q Queries) Revision(ctx context.Context, kind record.Kind) (int64, error) {
	return queryValue[int64](ctx, q, `SELECT COALESCE(MAX(revision), 0) FROM revisions WHERE kind = $1`, kind)
}

// revise gives an instance the next revision. No number is given twice, and the numbers commit in their order,
// because transactions run one after another and no row of the table is ever deleted.
func (tx *Tx) revise(ctx context.Context, i *record.Instance) error {
	const statement = `INSERT INTO revisions (instance, kind, revision)
		VALUES ($1, $2, (SELECT COALESCE(MAX(revision), 0) + 1 FROM revisions))
		ON CONFLICT (instance) DO UPDATE SET kind = excluded.kind, revision = excluded.revision`
	return tx.exec(ctx, statement, i.ID, i.Kind)
}
