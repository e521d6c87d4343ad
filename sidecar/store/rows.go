package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"time"
)

// each runs a query and calls visit for every row.
func (q Queries) each(ctx context.Context, visit func(*sql.Rows) error, query string, args ...any) error {
	rows, err := q.sql.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := visit(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// list runs a query and scans every row into the fields of a new T.
func list[T any](ctx context.Context, q Queries, fields func(*T) []any, query string, args ...any) ([]*T, error) {
	found := []*T{}
	err := q.each(ctx, func(rows *sql.Rows) error {
		found = append(found, new(T))
		return rows.Scan(fields(found[len(found)-1])...)
	}, query, args...)
	return found, err
}

// first narrows the result of [list] to one row.
func first[T any](found []*T, err error) (*T, error) {
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, ErrNotFound
	}
	return found[0], nil
}

// scalar runs a query for one value.
func scalar[T any](ctx context.Context, q Queries, query string, args ...any) (value T, err error) {
	found, err := first(list(ctx, q, func(v *T) []any { return []any{v} }, query, args...))
	if err != nil {
		return value, err
	}
	return *found, nil
}

// atMost tells whether a query has no more than n rows. It reads no further.
func (q Queries) atMost(ctx context.Context, n int, query string, args []any) (bool, error) {
	found, err := scalar[int](ctx, q, fmt.Sprintf(`SELECT COUNT(*) FROM (%s LIMIT %d) AS found`, query, n+1), args...)
	return found <= n, err
}

// counts runs a query whose rows are a name and a number.
func (q Queries) counts(ctx context.Context, query string, args ...any) (map[string]int, error) {
	counts := map[string]int{}
	err := q.each(ctx, func(rows *sql.Rows) error {
		var name string
		var n int
		err := rows.Scan(&name, &n)
		counts[name] = n
		return err
	}, query, args...)
	return counts, err
}

// asJSON keeps a value in a text column. To scan into it, the value must be a pointer.
type asJSON struct{ value any }

func (j asJSON) Value() (driver.Value, error) {
	data, err := json.Marshal(j.value)
	return string(data), err
}

func (j asJSON) Scan(source any) error {
	text, _ := source.(string)
	return json.Unmarshal([]byte(text), j.value)
}

// asMillis keeps a time as milliseconds since 1970.
type asMillis struct{ *time.Time }

func (m asMillis) Scan(source any) error {
	n, _ := source.(int64)
	*m.Time = time.UnixMilli(n).UTC()
	return nil
}

func (q Queries) ids(ctx context.Context, query string, args []any) (ids []int64, err error) {
	err = q.each(ctx, func(rows *sql.Rows) error {
		ids = append(ids, 0)
		return rows.Scan(&ids[len(ids)-1])
	}, query, args...)
	return ids, err
}
