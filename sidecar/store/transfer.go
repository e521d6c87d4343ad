package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// seeded is the table to which its migration gives a row.
const seeded = "cervigram_clock"

// tables lists those of a SQLite store in the order of their making, so each follows those that it refers to.
func (s *Store) tables(ctx context.Context) ([]*string, error) {
	return list(ctx, s.Queries, func(name *string) []any { return []any{name} },
		`SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%' AND name NOT LIKE 'goose%' ORDER BY rowid`)
}

// Transfer copies every table of a SQLite store into an empty PostgreSQL one, all or nothing, and
// returns the rows by table. It calls before once it has found the target empty; an error from it ends the transfer.
func Transfer(ctx context.Context, from, to *Store, before func() error) (map[string]int, error) {
	tables, err := from.tables(ctx)
	if err != nil {
		return nil, err
	}
	conn, err := pgx.ConnectConfig(ctx, to.postgres.settings)
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	rows := map[string]int{}
	return rows, pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SET LOCAL idle_in_transaction_session_timeout = 0; `+takeTurn+`; DELETE FROM `+seeded); err != nil {
			return err
		}
		for _, table := range tables {
			var used bool
			if err := tx.QueryRow(ctx, `SELECT EXISTS (SELECT 1 FROM `+*table+`)`).Scan(&used); err != nil {
				return err
			} else if used {
				return fmt.Errorf("the cluster's database is not empty: it has rows in %s; make a new one, and start no node before the move", *table)
			}
		}
		if err := before(); err != nil {
			return err
		}
		for _, table := range tables {
			if rows[*table], err = from.copyTable(ctx, tx, *table); err != nil {
				return fmt.Errorf("table %s: %w", *table, err)
			}
		}
		return from.copySequences(ctx, tx)
	})
}

func (s *Store) copyTable(ctx context.Context, to pgx.Tx, table string) (int, error) {
	rows, err := s.db.QueryContext(ctx, `SELECT * FROM `+table)
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	names, err1 := rows.Columns()
	types, err2 := rows.ColumnTypes()
	if err := errors.Join(err1, err2); err != nil {
		return 0, err
	}
	if _, err := to.CopyFrom(ctx, pgx.Identifier{table}, names, pgx.CopyFromFunc(func() ([]any, error) {
		if !rows.Next() {
			return nil, rows.Err()
		}
		return scanForPostgres(rows, types)
	})); err != nil {
		return 0, err
	}
	var copied int
	there, err := scalar[int](ctx, s.Queries, `SELECT COUNT(*) FROM `+table)
	if err = errors.Join(err, to.QueryRow(ctx, `SELECT COUNT(*) FROM `+table).Scan(&copied)); err == nil && copied != there {
		err = fmt.Errorf("%d of %d rows arrived", copied, there)
	}
	return copied, err
}

func scanForPostgres(rows *sql.Rows, types []*sql.ColumnType) ([]any, error) {
	values, fields := make([]any, len(types)), make([]any, len(types))
	for n := range values {
		fields[n] = &values[n]
	}
	err := rows.Scan(fields...)
	for n, value := range values {
		if number, ok := value.(int64); ok && types[n].DatabaseTypeName() == "BOOLEAN" {
			values[n] = number != 0
		}
	}
	return cleaned(values), err
}

// copySequences keeps the IDs of deleted rows from being given out again.
func (s *Store) copySequences(ctx context.Context, to pgx.Tx) error {
	last, err := s.counts(ctx, `SELECT name, seq FROM sqlite_sequence WHERE name NOT LIKE 'goose%' AND seq > 0`)
	for table, id := range last {
		if err == nil {
			_, err = to.Exec(ctx, `SELECT setval(pg_get_serial_sequence($1, 'id'), $2)`, table, id)
		}
	}
	return err
}
