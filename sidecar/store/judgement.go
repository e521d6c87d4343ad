package store

import (
	"context"
	"database/sql"

	"example.com/akin/sidecar/record"
)

// SaveJudgement records that a model was trained on an instance's picture, with its held-out answer.
// The judgement outlives the instance.
func (tx *Tx) SaveJudgement(ctx context.Context, model string, i *record.Instance, j record.Judgement) error {
	const statement = `INSERT INTO judgements (model, instance, answer, pixels) VALUES ($1, $2, $3, $4)`
	return tx.exec(ctx, statement, model, i.ID, asJSON{j}, i.Pixels)
}

// DeleteJudgements removes what is known of a model's training set: its judgements, and the list of its patients.
func (tx *Tx) DeleteJudgements(ctx context.Context, model string) error {
	if err := tx.exec(ctx, `DELETE FROM judgements WHERE model = $1`, model); err != nil {
		return err
	}
	return tx.deleteTrainingPatients(ctx, model)
}

// Judgement returns a model's judgement of a record's picture, whichever record the model learnt that picture from.
// It returns [record.ErrNotFound] if there is none.
//
// A judgement that was stored without the digest of its picture is not exact. It is known to be of this record,
// but the record's pixels may have been replaced since.
func (q Queries) Judgement(
	ctx context.Context, model string, i *record.Instance,
) (judgement record.Judgement, exact bool, err error) {
	type match struct {
		judgement record.Judgement
		exact     bool
	}
	fields := func(m *match) []any { return []any{asJSON{&m.judgement}, &m.exact} }
	const query = `SELECT answer, TRUE FROM judgements WHERE pixels = $1 AND model = $2
		UNION ALL
		SELECT answer, FALSE FROM judgements WHERE instance = $3 AND model = $2 AND pixels` + unindexed + ` = ''`
	found, err := queryOne(ctx, q, fields, query, i.Pixels, model, i.ID)
	if err != nil {
		return record.Judgement{}, false, err
	}
	return found.judgement, found.exact, nil
}

// Judgements returns a model's judgements, by the ID of the instance.
func (q Queries) Judgements(ctx context.Context, model string) (map[int64]record.Judgement, error) {
	found := map[int64]record.Judgement{}
	scan := func(rows *sql.Rows) error {
		var instanceID int64
		var judgement record.Judgement
		if err := rows.Scan(&instanceID, asJSON{&judgement}); err != nil {
			return err
		}
		found[instanceID] = judgement
		return nil
	}
	err := q.eachRow(ctx, scan, `SELECT instance, answer FROM judgements WHERE model = $1`, model)
	return found, err
}
