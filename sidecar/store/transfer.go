package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// Transfer copies every table of a SQLite store into an empty PostgreSQL store, all or nothing, and returns the
// number of rows in each. It calls before once it has found the target empty. An error from that ends the transfer.
func Transfer(ctx context.Context, from, to *Store, before func() error) (map[string]int, error) {
	target, ok := to.engine.(postgres)
	if !ok {
		return nil, errors.New("the target of a transfer must be a PostgreSQL database")
	}
	tables, err := from.tables(ctx)
	if err != nil {
		return nil, err
	}
	// COPY takes a connection of pgx's own, as database/sql does not offer it.
	conn, err := pgx.ConnectConfig(ctx, target.settings)
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)

	copied := map[string]int{}
	err = pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		// The transaction is idle while before runs, however long that takes.
		if _, err := tx.Exec(ctx, `SET LOCAL idle_in_transaction_session_timeout = 0; `+takeWriteLock); err != nil {
			return err
		}
		// The target takes the source's secret, with which the rows are keyed.
		if _, err := tx.Exec(ctx, `DELETE FROM `+secretTable); err != nil {
			return err
		}
		if err := checkEmpty(ctx, tx, tables); err != nil {
			return err
		}
		if err := before(); err != nil {
			return err
		}
		for _, table := range tables {
			count, err := from.copyTable(ctx, tx, table)
			if err != nil {
				return fmt.Errorf("table %s: %w", table, err)
			}
			copied[table] = count
		}
		return from.copySequences(ctx, tx)
	})
	if err == nil {
		to.secret = from.secret
	}
	return copied, err
}

// tables lists the tables of a SQLite store in the order of their creation, so each follows those that it refers to.
// It leaves out those of the full-text index, since PostgreSQL builds its own.
func (s *Store) tables(ctx context.Context) ([]string, error) {
	const query = `SELECT name FROM sqlite_schema
		WHERE type = 'table' AND name NOT LIKE 'sqlite%' AND name NOT LIKE 'goose%' AND name NOT LIKE 'mention_index%'
		ORDER BY rowid`
	return queryValues[string](ctx, s.Queries, query)
}

func checkEmpty(ctx context.Context, tx pgx.Tx, tables []string) error {
	for _, table := range tables {
		var hasRows bool
		if err := tx.QueryRow(ctx, `SELECT EXISTS (SELECT 1 FROM `+table+`)`).Scan(&hasRows); err != nil {
			return err
		}
		if hasRows {
			const advice = "make a new one, and start no node before the move"
			return fmt.Errorf("the cluster's database is not empty: it has rows in %s; %s", table, advice)
		}
	}
	return nil
}

// copyTable copies the rows of a table, checks that all have arrived, and returns their number.
func (s *Store) copyTable(ctx context.Context, to pgx.Tx, table string) (int, error) {
	if err := s.copyRows(ctx, to, table); err != nil {
		return 0, err
	}
	countRows := `SELECT COUNT(*) FROM ` + table
	expected, err := queryValue[int](ctx, s.Queries, countRows)
	if err != nil {
		return 0, err
	}
	var arrived int
	if err := to.QueryRow(ctx, countRows).Scan(&arrived); err != nil {
		return 0, err
	}
	if arrived != expected {
		return 0, fmt.Errorf("%d of %d rows arrived", arrived, expected)
	}
	return arrived, nil
}

func (s *Store) copyRows(ctx context.Context, to pgx.Tx, table string) error {
	rows, err := s.db.QueryContext(ctx, `SELECT * FROM `+table)
	if err != nil {
		return err
	}
	defer rows.Close()
	names, err := rows.Columns()
	if err != nil {
		return err
	}
	types, err := rows.ColumnTypes()
	if err != nil {
		return err
	}
	nextRow := func() ([]any, error) {
		if !rows.Next() {
			return nil, rows.Err()
		}
		return scanForPostgres(rows, types)
	}
	_, err = to.CopyFrom(ctx, pgx.Identifier{table}, names, pgx.CopyFromFunc(nextRow))
	return err
}

// scanForPostgres reads a row of SQLite, and returns its values in the form that PostgreSQL takes.
func scanForPostgres(rows *sql.Rows, types []*sql.ColumnType) ([]any, error) {
	values := make([]any, len(types))
	fields := make([]any, len(types))
	for n := range values {
		fields[n] = &values[n]
	}
	if err := rows.Scan(fields...); err != nil {
		return nil, err
	}
	for n, value := range values {
		// SQLite keeps a boolean as a number.
		number, isNumber := value.(int64)
		if isNumber && types[n].DatabaseTypeName() == "BOOLEAN" {
			values[n] = number != 0
		}
	}
	return cleanText(values), nil
}

// copySequences keeps the IDs of deleted rows from being given out again.
func (s *Store) copySequences(ctx context.Context, to pgx.Tx) error {
	lastIDs, err := s.queryCounts(ctx, `SELECT name, seq FROM sqlite_sequence WHERE name NOT LIKE 'goose%' AND seq > 0`)
	if err != nil {
		return err
	}
	for table, id := range lastIDs {
		if _, err := to.Exec(ctx, `SELECT setval(pg_get_serial_sequence($1, 'id'), $2)`, table, id); err != nil {
			return err
		}
	}
	return nil
}
