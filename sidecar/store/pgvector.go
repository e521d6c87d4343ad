package store

import (
	"context"
	"database/sql"
	"fmt"

	"example.com/akin/features/radiograph"
	"example.com/akin/sidecar/search"
)

// narrowFilter is the number of images up to which a search compares every key.
const narrowFilter = 10_000

// graphSettings make the graph go on until enough keys have passed the filter, and keep the planner from
// sorting the table instead. They last as long as the transaction.
const graphSettings = `SET LOCAL hnsw.iterative_scan = relaxed_order; SET LOCAL hnsw.ef_search = 400;
	SET LOCAL hnsw.max_scan_tuples = 20000; SET LOCAL hnsw.scan_mem_multiplier = 8; SET LOCAL enable_sort = off; SET LOCAL jit = off`

// nearestVectors is [Store.Nearest] in PostgreSQL. It walks pgvector's HNSW graph, but compares
// every key where few pass the filter, or where the walk gives up before it has found enough.
func (s *Store) nearestVectors(ctx context.Context, key *radiograph.Key, filter search.Filter, n int) ([]int64, error) {
	c := searchable(filter)
	if few, err := s.atMost(ctx, narrowFilter, `SELECT id FROM instances`+c.where(), c.args); err != nil {
		return nil, err
	} else if !few {
		if ids, err := s.walkGraph(ctx, key, filter, n); ids != nil || err != nil {
			return ids, err
		}
	}
	query, args := distances(key, filter)
	// No index can give the order of a sum.
	return s.ids(ctx, fmt.Sprintf(`SELECT id FROM (%s) AS every ORDER BY distance + 0, id LIMIT %d`, query, n), args)
}

func searchable(filter search.Filter) *conditions {
	c := Selection{Filter: filter}.conditions("kind", "archive")
	c.add("signature_version = ?", radiograph.SignatureVersion)
	return c
}

// distances returns a query for the id and the distance of every key that passes a filter.
func distances(key *radiograph.Key, filter search.Filter) (query string, args []any) {
	c := searchable(filter)
	return fmt.Sprintf(`SELECT id, vector <+> (SELECT key_vector($%d)) AS distance
		FROM search_vectors JOIN instances ON id = instance %s`, len(c.args)+1, c.where()), append(c.args, key[:])
}

// walkGraph returns the n nearest keys that the graph leads to, or nil if it gives up.
func (s *Store) walkGraph(ctx context.Context, key *radiograph.Key, filter search.Filter, n int) ([]int64, error) {
	tx, err := s.db.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return nil, err
	}
	defer tx.Rollback() //nolint:errcheck // it changed nothing
	if _, err := tx.ExecContext(ctx, graphSettings); err != nil {
		return nil, err
	}
	query, args := distances(key, filter)
	// The graph's order is rough, so it is asked for more than are wanted.
	ids, err := Queries{cleanText{tx}}.ids(ctx, fmt.Sprintf(`SELECT id FROM (%s ORDER BY distance LIMIT %d) AS near ORDER BY distance + 0, id`, query, 2*n), args)
	if err != nil || len(ids) < 2*n {
		return nil, err
	}
	return ids[:n], nil
}
