package store

import (
	"context"
	"slices"
	"strings"
	"time"

	"example.com/akin/sidecar/record"
)

const selectRankings = `SELECT id, name, archives, asked_at, outcome FROM rankings`

func rankingFields(r *record.Ranking) []any {
	return []any{&r.ID, &r.Name, asWords{&r.Archives}, asMillis{&r.AskedAt}, asJSON{&r.Outcome}}
}

// Rankings returns the records of all rankings, in the order of their names.
func (q Queries) Rankings(ctx context.Context) ([]*record.Ranking, error) {
	return queryAll(ctx, q, rankingFields, selectRankings+` ORDER BY name, archives`)
}

// Ranking returns the record of the ranking by a finding in some archives, or [record.ErrNotFound].
func (q Queries) Ranking(ctx context.Context, name string, archives []string) (*record.Ranking, error) {
	const query = selectRankings + ` WHERE name = $1 AND archives = $2`
	return queryOne(ctx, q, rankingFields, query, name, archiveList(archives))
}

func archiveList(archives []string) string {
	return strings.Join(slices.Sorted(slices.Values(archives)), " ")
}

// AskForRanking notes that a ranking is wanted, and returns its record, which may be new.
func (s *Store) AskForRanking(ctx context.Context, name string, archives []string) (r *record.Ranking, err error) {
	const statement = `INSERT INTO rankings (name, archives, asked_at, outcome) VALUES ($1, $2, $3, 'null')
		ON CONFLICT (name, archives) DO UPDATE SET asked_at = $3`
	err = s.Update(ctx, func(tx *Tx) error {
		if err := tx.exec(ctx, statement, name, archiveList(archives), time.Now().UnixMilli()); err != nil {
			return err
		}
		r, err = tx.Ranking(ctx, name, archives)
		return err
	})
	return r, err
}

// SaveRanking writes a ranking's outcome, with its weights, which may be nil.
// It does nothing if the record has been deleted, since the examples may then be of a patient who has been forgotten.
func (s *Store) SaveRanking(ctx context.Context, r *record.Ranking, weights []byte) error {
	return s.exec(ctx, `UPDATE rankings SET outcome = $2, weights = $3 WHERE id = $1`, r.ID, asJSON{r.Outcome}, weights)
}

// SaveRankingOutcome is [Store.SaveRanking] for weights that stay as they are.
func (s *Store) SaveRankingOutcome(ctx context.Context, r *record.Ranking) error {
	return s.exec(ctx, `UPDATE rankings SET outcome = $2 WHERE id = $1`, r.ID, asJSON{r.Outcome})
}

// RankingWeights returns the weights of a ranking. They are empty if it has none, or has been deleted.
func (q Queries) RankingWeights(ctx context.Context, id int64) ([]byte, error) {
	weights, err := queryValues[[]byte](ctx, q, `SELECT weights FROM rankings WHERE id = $1`, id)
	return slices.Concat(weights...), err
}

// DeleteRanking removes one ranking.
func (s *Store) DeleteRanking(ctx context.Context, id int64) error {
	return s.exec(ctx, `DELETE FROM rankings WHERE id = $1`, id)
}

// deleteRankings removes every ranking. One that is being learnt loses its record too, and so is never saved.
func (tx *Tx) deleteRankings(ctx context.Context) error { return tx.exec(ctx, `DELETE FROM rankings`) }
