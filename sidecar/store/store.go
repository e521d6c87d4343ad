// Package store is Akin's database: the catalogue of instances with their
// signatures, the outbox of reports, and the record of what was refused.
// It is SQLite on one machine and PostgreSQL in a cluster, with the same SQL.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/pressly/goose/v3"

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
