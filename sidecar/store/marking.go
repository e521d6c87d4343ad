package store

import (
	"context"

	"example.com/akin/sidecar/record"
)

const selectMarkings = `SELECT id, instance, record, signature FROM markings`

func markingFields(m *record.Marking) []any {
	return []any{&m.ID, &m.Instance, asJSON{m}, &m.Signature}
}

// Markings returns the markings of a cervigram, oldest first.
func (q Queries) Markings(ctx context.Context, instanceID int64) ([]*record.Marking, error) {
	return queryAll(ctx, q, markingFields, selectMarkings+` WHERE instance = $1 ORDER BY id`, instanceID)
}

// MarkingsOfCervigrams returns the markings of some cervigrams, oldest first.
func (q Queries) MarkingsOfCervigrams(ctx context.Context, instanceIDs []int64) ([]*record.Marking, error) {
	return queryAll(ctx, q, markingFields, selectMarkings+` WHERE instance IN `+idList(instanceIDs)+` ORDER BY id`)
}

// SaveMarking writes a marking, in place of any with the same image, author and object, and sets its ID.
// The details of its cervigram must have been saved before.
func (tx *Tx) SaveMarking(ctx context.Context, m *record.Marking) error {
	const statement = `INSERT INTO markings (instance, author, object_uid, proposal, record, signature)
		VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (instance, author, object_uid) DO UPDATE SET proposal = $4, record = $5, signature = $6
		RETURNING id`
	args := []any{m.Instance, m.Author, m.ObjectUID, m.Proposal, asJSON{m}, m.Signature}
	id, err := queryValue[int64](ctx, tx.Queries, statement, args...)
	if err != nil {
		return err
	}
	m.ID = id
	return nil
}

// DeleteMarking removes a marking.
func (tx *Tx) DeleteMarking(ctx context.Context, id int64) error {
	return tx.exec(ctx, `DELETE FROM markings WHERE id = $1`, id)
}
