package store

import (
	"context"
	"database/sql"
	"fmt"

	"example.com/akin/features/radiograph"
	"example.com/akin/sidecar/record"
)

const (
	// narrowFilter is the number of images up to which a search compares every key.
	narrowFilter = 10_000
	// graphDepth is how many keys a walk of the graph tests against the filter.
	// Farther from the query than that, the graph misses too many.
	graphDepth = 10_000
)

// graphSettings last as long as the transaction. The first four let a walk reach [graphDepth]: at pgvector's own
// limits, it would go on with whatever keys it has met in passing. The others keep the planner from sorting the
// table instead.
const graphSettings = `
	SET LOCAL hnsw.iterative_scan = relaxed_order;
	SET LOCAL hnsw.ef_search = 400;
	SET LOCAL hnsw.max_scan_tuples = 100000;
	SET LOCAL hnsw.scan_mem_multiplier = 8;
	SET LOCAL enable_sort = off;
	SET LOCAL jit = off`

// selectDistances is the query for the distance of each instance from the key that the ? stands for.
const selectDistances = `SELECT instance, vector <+> (SELECT key_vector(?)) AS distance FROM search_vectors`

// NearestVectors returns the IDs of the n radiographs that pass a filter and whose keys are nearest to key,
// nearest first. It works only in PostgreSQL.
//
// It walks pgvector's HNSW graph. It compares every key instead where few images pass the filter,
// or where the walk gives up before it has found enough.
func (s *Store) NearestVectors(ctx context.Context, key *radiograph.Key, f record.Filter, n int) ([]int64, error) {
	c := searchConditions(f)
	narrowByMentions(c, f.Says)
	few, err := s.hasAtMost(ctx, narrowFilter, `SELECT id FROM instances`+c.where(), c.args...)
	if err != nil {
		return nil, err
	}
	if few {
		return s.compareEveryKey(ctx, key, f, n)
	}
	ids, err := s.walkGraph(ctx, key, f, n)
	if err != nil {
		return nil, err
	}
	if ids == nil {
		return s.compareEveryKey(ctx, key, f, n)
	}
	return ids, nil
}

// searchConditions selects the instances that pass a filter and have a key of the present version.
func searchConditions(f record.Filter) *conditions {
	c := filterConditions(f, anyIndex)
	c.add("signature_version = ?", radiograph.SignatureVersion)
	return c
}

// compareEveryKey is the exact search.
func (s *Store) compareEveryKey(ctx context.Context, key *radiograph.Key, f record.Filter, n int) ([]int64, error) {
	c := searchConditions(f)
	narrowByMentions(c, f.Says)
	distances := c.bind(selectDistances, key[:])
	// Adding 0 keeps the planner from using the graph, since no index can give the order of a sum.
	const template = `SELECT id FROM (%s) AS every JOIN instances ON id = instance %s
		ORDER BY distance + 0, id LIMIT %d`
	query := fmt.Sprintf(template, distances, c.where(), n)
	return queryValues[int64](ctx, s.Queries, query, c.args...)
}

// walkGraph returns the IDs of the n nearest keys that the graph leads to, or nil if it gives up.
func (s *Store) walkGraph(ctx context.Context, key *radiograph.Key, f record.Filter, n int) ([]int64, error) {
	tx, err := s.db.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return nil, err
	}
	defer tx.Rollback() //nolint:errcheck // The transaction changes nothing.
	if _, err := tx.ExecContext(ctx, graphSettings); err != nil {
		return nil, err
	}

	// The graph's order is rough, so it is asked for more keys than are wanted, and these are sorted.
	candidates := 2 * n
	c := searchConditions(f)
	distances := c.bind(selectDistances, key[:])
	// The filter is a subquery, which unlike a join is sure to take the keys as they come.
	// So the walk ends once enough have passed.
	const template = `SELECT instance FROM (
			SELECT * FROM (%s ORDER BY distance LIMIT %d) AS walk
			WHERE (SELECT TRUE FROM instances %s AND id = instance)
			LIMIT %d
		) AS near
		ORDER BY distance + 0, instance`
	query := fmt.Sprintf(template, distances, graphDepth, c.where(), candidates)
	ids, err := queryValues[int64](ctx, s.engine.queries(tx), query, c.args...)
	if err != nil {
		return nil, err
	}
	if len(ids) < candidates {
		return nil, nil
	}
	return ids[:n], nil
}
