package store

import (
	"context"
	"database/sql"
	"encoding/binary"

	"example.com/akin/features/irma"
	"example.com/akin/features/radiograph"
	"example.com/akin/features/tagger"
	"example.com/akin/sidecar/search"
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
	if len(ids) == 0 {
		return found, nil
	}
	c := new(conditions)
	addIn(c, "id", ids)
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
	}, `SELECT id, search_key, model, encoder, detail, embedding, belief FROM instances JOIN signatures ON instance = id`+c.where(), c.args...)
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

// Nearest returns the IDs of the n instances whose keys are nearest to key, nearest first.
func (s *Store) Nearest(ctx context.Context, key *radiograph.Key, filter search.Filter, n int) ([]int64, error) {
	if err := s.LoadIndex(ctx); err != nil {
		return nil, err
	}
	return s.index.Load().Nearest(key, filter, n), nil
}

// LoadIndex reads the keys into memory, unless they are there, so that no search has to wait for it.
func (s *Store) LoadIndex(ctx context.Context) error {
	if s.index.Load() != nil {
		return nil
	}
	s.write.Lock()
	defer s.write.Unlock()
	if s.index.Load() != nil {
		return nil
	}
	var (
		index = search.NewIndex()
		e     search.Entry
		key   sql.RawBytes
		text  string
		codes = map[string]irma.Code{}
	)
	err := s.each(ctx, func(rows *sql.Rows) error {
		err := rows.Scan(&e.ID, &key, &e.Kind, &e.Archive, &e.Modality, &text, &e.Patient, &e.Date)
		if _, ok := codes[text]; err == nil && !ok {
			codes[text], err = irma.ParseCode(text)
		}
		e.Code = codes[text]
		copy(e.Key[:], key)
		index.Put(&e)
		return err
	}, `SELECT id, search_key, kind, archive, modality, code, patient, study_date FROM instances WHERE signature_version = $1`,
		radiograph.SignatureVersion)
	if err == nil {
		s.index.Store(index)
	}
	return err
}
