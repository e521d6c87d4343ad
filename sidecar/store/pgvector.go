package store

import (
	"context"
	"database/sql"
	"fmt"

	"example.com/akin/features/radiograph"
	"example.com/akin/sidecar/search"
)

const (
	// narrowFilter is the number of images up to which a search compares every key.
	narrowFilter = 10_000
	// graphDepth is how many keys a walk tries against the filter. Farther from the query, the graph misses too many.
	graphDepth = 10_000
)

// graphSettings let a walk reach its depth: at pgvector's own limits it would go on with whatever keys it has met in
// passing. They also keep the planner from sorting the table instead, and last as long as the transaction.
const graphSettings = `SET LOCAL hnsw.iterative_scan = relaxed_order; SET LOCAL hnsw.ef_search = 400;
	SET LOCAL hnsw.max_scan_tuples = 100000; SET LOCAL hnsw.scan_mem_multiplier = 8; SET LOCAL enable_sort = off; SET LOCAL jit = off`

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
	// No index can give the order of a sum.
	return s.ids(ctx, fmt.Sprintf(`SELECT id FROM (%s) AS every JOIN instances ON id = instance %s ORDER BY distance + 0, id LIMIT %d`,
		distances(len(c.args)+1), c.where(), n), append(c.args, key[:]))
}

func searchable(filter search.Filter) *conditions {
	c := Selection{Filter: filter}.conditions("kind", "archive")
	c.add("signature_version = ?", radiograph.SignatureVersion)
	return c
}

// distances returns a query for the distance of each instance from the key in an argument, given by its number.
func distances(key int) string {
	return fmt.Sprintf(`SELECT instance, vector <+> (SELECT key_vector($%d)) AS distance FROM search_vectors`, key)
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
	// The graph's order is rough, so it is asked for more than are wanted. Unlike a join, the subquery
	// is sure to take the keys as they come, so that the walk ends once enough have passed.
	c := searchable(filter)
	ids, err := Queries{cleanText{tx}}.ids(ctx, fmt.Sprintf(`SELECT instance FROM (
			SELECT * FROM (%s ORDER BY distance LIMIT %d) AS walk WHERE (SELECT TRUE FROM instances %s AND id = instance) LIMIT %d
		) AS near ORDER BY distance + 0, instance`, distances(len(c.args)+1), graphDepth, c.where(), 2*n), append(c.args, key[:]))
	if err != nil || len(ids) < 2*n {
		return nil, err
	}
	return ids[:n], nil
}
