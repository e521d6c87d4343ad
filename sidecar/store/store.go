// Package store is Akin's database. It reads and writes the nouns of package record, and holds no rule about them.
//
// The database is SQLite on one machine and PostgreSQL in a cluster, with the same SQL for both.
// The SQL of each table is in the files that are named for what the table holds.
package store

import (
	"context"
	"database/sql"
	"sync"

	"example.com/akin/sidecar/store/lock"
)

// Store is an open database. Its queries see what is committed. Changes go through [Store.Update].
type Store struct {
	Queries
	db     *sql.DB
	engine engine
	locks  *lock.Table
	// write is held throughout a transaction, so that those of this process queue here and not in the database.
	write sync.Mutex
}

// Queries are the reads that work both inside and outside a transaction.
type Queries struct {
	sql querier
	// secret is the installation's, and keys the hashes that stand for patients.
	secret string
	// terms is nil in a transaction, which may see what is never committed.
	terms *termCache
	// words is nil in a transaction too.
	words *commonWords
}

// querier is a pool of connections, or a transaction.
type querier interface {
	ExecContext(context.Context, string, ...any) (sql.Result, error)
	QueryContext(context.Context, string, ...any) (*sql.Rows, error)
}

// engine is what SQLite and PostgreSQL do differently once they are open.
type engine interface {
	// queries returns the queries that run on a pool or in a transaction.
	queries(querier) Queries
	// afterBegin returns once no other process is in a transaction.
	afterBegin(context.Context, *Tx) error
	// beforeCommit returns an error if the transaction must not commit.
	beforeCommit(context.Context, *Tx) error
	// purgeDeleted does the work of [Store.PurgeDeleted].
	purgeDeleted(context.Context, *sql.DB) error
}

func newStore(db *sql.DB, engine engine, locks *lock.Table) *Store {
	s := &Store{Queries: engine.queries(db), db: db, engine: engine, locks: locks}
	s.terms = new(termCache)
	s.words = new(commonWords)
	return s
}

// Close closes the database, and gives up its locks.
func (s *Store) Close() error {
	s.locks.Close()
	return s.db.Close()
}

// Ping returns nil if the database answers.
func (s *Store) Ping(ctx context.Context) error { return s.db.PingContext(ctx) }

// Locks returns the named locks that fit the database: those of this process with SQLite, and those of the
// whole cluster with PostgreSQL.
func (s *Store) Locks() *lock.Table { return s.locks }

// PurgeDeleted removes the copies of deleted rows that SQLite's file and its write-ahead log still hold.
// It does nothing in PostgreSQL.
func (s *Store) PurgeDeleted(ctx context.Context) error {
	s.write.Lock()
	defer s.write.Unlock()
	return s.engine.purgeDeleted(ctx, s.db)
}
