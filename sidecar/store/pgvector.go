package store

import (
	"context"
	"database/sql"
	"fmt"

	"example.com/akin/features/radiograph"
	"example.com/akin/sidecar/search"
)

const narrowFilter = 10_000

// graphSettings make the graph go on until enough keys have passed the filter, and keep the planner from
// sorting the table instead. They last as long as the transaction.
const graphSettings = `SET LOCAL hnsw.iterative_scan = relaxed_order; SET LOCAL hnsw.ef_search = 400;
	SET LOCAL hnsw.max_scan_tuples = 20000; SET LOCAL hnsw.scan_mem_multiplier = 8; SET LOCAL enable_sort = off; SET LOCAL jit = off`

// nearestVectors is [Store.Nearest] in PostgreSQL. It walks pgvector's HNSW graph, but compares
// every key where few pass the filter, or where the walk gives up before it has found enough.
func (s *Store) nearestVectors(ctx context.Context, key *radiograph.Key, filter search.Filter, n int) ([]int64, error) {
	c := Selection{Filter: filter}.conditions("kind", "archive")
	c.add("signature_version = ?", radiograph.SignatureVersion)
	passing, err := scalar[int](ctx, s.Queries,
		fmt.Sprintf(`SELECT COUNT(*) FROM (SELECT 1 FROM instances %s LIMIT %d) AS few`, c.where(), s.postgres.narrow+1), c.args...)
	if err != nil {
		return nil, err
	}
	args := append(c.args, key[:])
	keys := fmt.Sprintf(`SELECT id, vector <+> (SELECT key_vector($%d)) AS distance
		FROM search_vectors JOIN instances ON id = instance %s`, len(args), c.where())
	if passing > s.postgres.narrow {
		// The graph's order is rough, so it is asked for more than are wanted.
		ids, err := s.walkGraph(ctx, fmt.Sprintf(`SELECT id FROM (%s ORDER BY distance LIMIT %d) AS near ORDER BY distance + 0, id`, keys, 2*n), args)
		if err != nil || len(ids) == 2*n {
			return ids[:min(n, len(ids))], err
		}
	}
	// No index can give the order of a sum.
	return s.ids(ctx, fmt.Sprintf(`SELECT id FROM (%s) AS every ORDER BY distance + 0, id LIMIT %d`, keys, n), args)
}

func (s *Store) walkGraph(ctx context.Context, query string, args []any) ([]int64, error) {
	tx, err := s.db.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return nil, err
	}
	defer tx.Rollback() //nolint:errcheck // it changed nothing
	if _, err := tx.ExecContext(ctx, graphSettings); err != nil {
		return nil, err
	}
	return Queries{cleanText{tx}}.ids(ctx, query, args)
}

func (q Queries) ids(ctx context.Context, query string, args []any) (ids []int64, err error) {
	err = q.each(ctx, func(rows *sql.Rows) error {
		ids = append(ids, 0)
		return rows.Scan(&ids[len(ids)-1])
	}, query, args...)
	return ids, err
}
