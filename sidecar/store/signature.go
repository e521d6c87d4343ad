package store

import (
	"context"
	"database/sql"
	"encoding/binary"

	"example.com/akin/features/tagger"
)

// Signature is what search compares of an instance.
type Signature struct {
	tagger.Case
	// Model and Encoder made the belief and the embedding. They are read with it, and not written.
	Versions
}

func (tx *Tx) saveSignature(ctx context.Context, id int64, s Signature) error {
	embedding, err := binary.Append(nil, binary.LittleEndian, s.Embedding)
	if err != nil {
		return err
	}
	return tx.exec(ctx, `INSERT INTO signatures VALUES ($1, $2, $3, $4)
		ON CONFLICT (instance) DO UPDATE SET detail = $2, embedding = $3, belief = $4`, id, s.Signature.Detail, embedding, s.Belief)
}

// Signatures returns the signatures of the instances that still exist, by ID.
func (q Queries) Signatures(ctx context.Context, ids ...int64) (map[int64]Signature, error) {
	found := make(map[int64]Signature, len(ids))
	err := q.each(ctx, func(rows *sql.Rows) error {
		var (
			id             int64
			s              Signature
			key, embedding sql.RawBytes
		)
		err := rows.Scan(&id, &key, &s.Model, &s.Encoder, &s.Signature.Detail, &embedding, &s.Belief)
		if err == nil && len(embedding) > 0 {
			s.Embedding = make([]float32, len(embedding)/4)
			_, err = binary.Decode(embedding, binary.LittleEndian, s.Embedding)
		}
		copy(s.Signature.Key[:], key)
		found[id] = s
		return err
	}, `SELECT id, search_key, model, encoder, detail, embedding, belief FROM instances JOIN signatures ON instance = id
		WHERE id IN `+idList(ids))
	return found, err
}

// Signature returns the signature of one instance.
func (q Queries) Signature(ctx context.Context, id int64) (Signature, error) {
	found, err := q.Signatures(ctx, id)
	if _, ok := found[id]; err == nil && !ok {
		err = ErrNotFound
	}
	return found[id], err
}
