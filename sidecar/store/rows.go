package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"example.com/akin/sidecar/record"
)

// eachRow runs a query, and calls visit for every row.
func (q Queries) eachRow(ctx context.Context, visit func(*sql.Rows) error, query string, args ...any) error {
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

// fieldsOf returns where in a T the columns of a row go, in their order.
type fieldsOf[T any] func(*T) []any

// queryAll runs a query, and scans every row into a new T. Without rows, the list is empty but not nil.
func queryAll[T any](ctx context.Context, q Queries, fields fieldsOf[T], query string, args ...any) ([]*T, error) {
	found := []*T{}
	scan := func(rows *sql.Rows) error {
		item := new(T)
		found = append(found, item)
		return rows.Scan(fields(item)...)
	}
	if err := q.eachRow(ctx, scan, query, args...); err != nil {
		return nil, err
	}
	return found, nil
}

// queryOne returns the first row of a query, or [record.ErrNotFound].
func queryOne[T any](ctx context.Context, q Queries, fields fieldsOf[T], query string, args ...any) (*T, error) {
	found, err := queryAll(ctx, q, fields, query, args...)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, record.ErrNotFound
	}
	return found[0], nil
}

// queryValues runs a query that has one column.
func queryValues[T any](ctx context.Context, q Queries, query string, args ...any) ([]T, error) {
	var values []T
	scan := func(rows *sql.Rows) error {
		var value T
		if err := rows.Scan(&value); err != nil {
			return err
		}
		values = append(values, value)
		return nil
	}
	if err := q.eachRow(ctx, scan, query, args...); err != nil {
		return nil, err
	}
	return values, nil
}

// queryValue returns the first value of a query that has one column, or [record.ErrNotFound].
func queryValue[T any](ctx context.Context, q Queries, query string, args ...any) (T, error) {
	var none T
	values, err := queryValues[T](ctx, q, query, args...)
	if err != nil {
		return none, err
	}
	if len(values) == 0 {
		return none, record.ErrNotFound
	}
	return values[0], nil
}

// queryCounts runs a query whose rows are a name and a number.
func (q Queries) queryCounts(ctx context.Context, query string, args ...any) (map[string]int, error) {
	counts := map[string]int{}
	scan := func(rows *sql.Rows) error {
		var name string
		var count int
		if err := rows.Scan(&name, &count); err != nil {
			return err
		}
		counts[name] = count
		return nil
	}
	err := q.eachRow(ctx, scan, query, args...)
	return counts, err
}

// hasAtMost tells whether a query has no more than n rows. It reads no further than it must to tell.
func (q Queries) hasAtMost(ctx context.Context, n int, query string, args ...any) (bool, error) {
	counting := fmt.Sprintf(`SELECT COUNT(*) FROM (%s LIMIT %d) AS found`, query, n+1)
	count, err := queryValue[int](ctx, q, counting, args...)
	return count <= n, err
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

// jsonField is the [fieldsOf] a value that is kept whole in one column, as JSON.
func jsonField[T any](value *T) []any { return []any{asJSON{value}} }

// asMillis scans a time that is kept as milliseconds since 1970.
type asMillis struct{ time *time.Time }

func (m asMillis) Scan(source any) error {
	milliseconds, _ := source.(int64)
	*m.time = time.UnixMilli(milliseconds).UTC()
	return nil
}

// asWords keeps a list in a text column, separated by spaces.
type asWords struct{ words *[]string }

func (w asWords) Scan(source any) error {
	if text, _ := source.(string); text != "" {
		*w.words = strings.Fields(text)
	}
	return nil
}
