// Package store is Akin's database: the catalogue of instances with their
// signatures, the outbox of reports, and the record of what was refused.
// It is SQLite on one machine and PostgreSQL in a cluster, with the same SQL.
package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // the driver

	"example.com/akin/sidecar/search"
)

// ErrNotFound tells that there is no such row.
var ErrNotFound = errors.New("not found")

//go:embed migrations
var migrations embed.FS

// Store is an open database. Its queries see what is committed; changes go through [Store.Update].
type Store struct {
	Queries
	db    *sql.DB
	index atomic.Pointer[search.Index] // nil until the first search, which most commands never make
	write sync.Mutex                   // SQLite has one writer, and the index must change in the order of the commits
	locks sync.Map                     // for each name that this process has locked, a channel that closes at its release

	postgres *postgres // nil with SQLite
}

// Queries are the reads that work both inside and outside a transaction.
type Queries struct{ sql querier }

type querier interface {
	ExecContext(context.Context, string, ...any) (sql.Result, error)
	QueryContext(context.Context, string, ...any) (*sql.Rows, error)
}

// Tx is a transaction. Transactions run one after another.
type Tx struct {
	Queries
	committed []func(*search.Index)
}

// Open opens or creates the SQLite file at path, and migrates it to this version.
func Open(ctx context.Context, path string) (*Store, error) {
	// SQLite would create the file, and so its journals, readable by all.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err == nil {
		err = file.Close()
	}
	if err != nil {
		return nil, err
	}
	// synchronous(FULL): an event is acknowledged once its commit returns, and is not delivered again.
	settings := url.Values{"_txlock": {"immediate"}, "_pragma": {
		"busy_timeout(30000)", "journal_mode(WAL)", "synchronous(FULL)", "foreign_keys(ON)", "secure_delete(ON)",
	}}
	db, err := sql.Open("sqlite", sqliteName(path)+"?"+settings.Encode())
	if err != nil {
		return nil, err
	}
	db.SetMaxIdleConns(16)
	s := &Store{Queries: Queries{db}, db: db}
	if err := migrate(ctx, db); err != nil {
		return nil, errors.Join(fmt.Errorf("database %s: %w", path, err), db.Close())
	}
	return s, nil
}

func sqliteName(path string) string { return "file:" + (&url.URL{Path: path}).EscapedPath() }

func migrate(ctx context.Context, db *sql.DB) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, files)
	if err != nil {
		return err
	}
	return upgrade(ctx, provider)
}

func upgrade(ctx context.Context, provider *goose.Provider) error {
	current, known, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if current > known {
		return fmt.Errorf("a newer Akin wrote it (schema %d, and this one knows %d); upgrade Akin", current, known)
	}
	_, err = provider.Up(ctx)
	return err
}

// Close closes the database.
func (s *Store) Close() error {
	if s.postgres != nil {
		s.postgres.close()
	}
	return s.db.Close()
}

// Ping returns nil if the database answers.
func (s *Store) Ping(ctx context.Context) error { return s.db.PingContext(ctx) }

// Update runs change in a transaction, and commits it unless change returns an error.
func (s *Store) Update(ctx context.Context, change func(*Tx) error) error {
	s.write.Lock()
	defer s.write.Unlock()
	begun, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer begun.Rollback() //nolint:errcheck // it does nothing after a commit
	tx := &Tx{Queries: Queries{begun}}
	if s.postgres == nil {
		err = change(tx)
	} else {
		err = tx.inTurn(ctx, change)
	}
	if err != nil {
		return err
	}
	if err := begun.Commit(); err != nil {
		return err
	}
	if index := s.index.Load(); index != nil {
		for _, apply := range tx.committed {
			apply(index)
		}
	}
	return nil
}

func (tx *Tx) exec(ctx context.Context, statement string, args ...any) error {
	_, err := tx.sql.ExecContext(ctx, statement, args...)
	return err
}

// exec runs one statement in a transaction of its own.
func (s *Store) exec(ctx context.Context, statement string, args ...any) error {
	return s.Update(ctx, func(tx *Tx) error { return tx.exec(ctx, statement, args...) })
}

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
