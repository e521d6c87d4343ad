package store

import (
	"context"
	"database/sql"
	"encoding/binary"

	"example.com/akin/sidecar/record"
)

// SaveSignature writes the signature of an instance, in place of any that it had.
// It leaves out the key and the versions, which [Tx.SaveInstance] writes.
func (tx *Tx) SaveSignature(ctx context.Context, instanceID int64, s record.Signature) error {
	embedding, err := binary.Append(nil, binary.LittleEndian, s.Embedding)
	if err != nil {
		return err
	}
	const statement = `INSERT INTO signatures (instance, detail, embedding, belief) VALUES ($1, $2, $3, $4)
		ON CONFLICT (instance) DO UPDATE SET detail = $2, embedding = $3, belief = $4`
	return tx.exec(ctx, statement, instanceID, s.Signature.Detail, embedding, s.Belief)
}

// Signature returns the signature of one instance, or [record.ErrNotFound].
func (q Queries) Signature(ctx context.Context, id int64) (record.Signature, error) {
	found, err := q.Signatures(ctx, id)
	if err != nil {
		return record.Signature{}, err
	}
	signature, ok := found[id]
	if !ok {
		return record.Signature{}, record.ErrNotFound
	}
	return signature, nil
}

// Signatures returns the signatures of those of the instances that still exist, by ID.
func (q Queries) Signatures(ctx context.Context, ids ...int64) (map[int64]record.Signature, error) {
	found := make(map[int64]record.Signature, len(ids))
	scan := func(rows *sql.Rows) error {
		var id int64
		var s record.Signature
		var key, embedding sql.RawBytes
		err := rows.Scan(&id, &key, &s.Model, &s.Encoder, &s.Signature.Detail, &embedding, &s.Belief)
		if err != nil {
			return err
		}
		copy(s.Signature.Key[:], key)
		s.Embedding, err = decodeEmbedding(embedding)
		if err != nil {
			return err
		}
		found[id] = s
		return nil
	}
	query := `SELECT id, search_key, model, encoder, detail, embedding, belief
		FROM instances JOIN signatures ON instance = id WHERE id IN ` + idList(ids)
	err := q.eachRow(ctx, scan, query)
	return found, err
}

// decodeEmbedding reads little-endian numbers. It returns nil for a signature that has no embedding.
func decodeEmbedding(stored []byte) ([]float32, error) {
	if len(stored) == 0 {
		return nil, nil
	}
	const float32Size = 4
	embedding := make([]float32, len(stored)/float32Size)
	_, err := binary.Decode(stored, binary.LittleEndian, embedding)
	return embedding, err
}
