package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"

	_ "modernc.org/sqlite" // This registers the driver.

	"example.com/akin/sidecar/store/lock"
)

// FileName is the name of the SQLite file in a data folder.
const FileName = "akin.db"

const (
	// busyTimeout is how many milliseconds a connection waits for another process to finish writing.
	busyTimeout = "busy_timeout(30000)"
	// sqliteIdleConnections is how many connections stay open between queries.
	sqliteIdleConnections = 16
)

// Open opens or creates the SQLite file at path, and migrates it to this version.
func Open(ctx context.Context, path string) (*Store, error) {
	if err := createPrivateFile(path); err != nil {
		return nil, err
	}
	settings := url.Values{
		// A transaction takes the write lock when it begins, and so waits for those of other processes.
		"_txlock": {"immediate"},
		"_pragma": {
			busyTimeout,
			"journal_mode(WAL)",
			// An event is acknowledged once its commit returns, and is not delivered again.
			"synchronous(FULL)",
			"foreign_keys(ON)",
			"secure_delete(ON)",
		},
	}
	db, err := sql.Open("sqlite", sqliteURL(path)+"?"+settings.Encode())
	if err != nil {
		return nil, err
	}
	db.SetMaxIdleConns(sqliteIdleConnections)

	statements := &preparedStatements{db: db, byText: map[string]*sql.Stmt{}}
	s := newStore(db, sqlite{statements}, lock.Local())
	if err := s.migrateSQLite(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("database %s: %w", path, err), s.Close())
	}
	return s, nil
}

// createPrivateFile creates a file that only its owner can read, unless it exists.
// SQLite would make the database readable by all, and its journals with it.
func createPrivateFile(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}

func sqliteURL(path string) string {
	location := url.URL{Path: path}
	return "file:" + location.EscapedPath()
}

// Verify checks the structure of a SQLite store's file.
func (s *Store) Verify(ctx context.Context) error {
	verdict, err := queryValue[string](ctx, s.Queries, `PRAGMA quick_check`)
	if err != nil {
		return err
	}
	if verdict != "ok" {
		return fmt.Errorf("the database is damaged: %s", verdict)
	}
	return nil
}

// sqlite is the [engine] of one machine.
type sqlite struct{ statements *preparedStatements }

func (e sqlite) queries(on querier) Queries { return Queries{sql: preparing{on, e.statements}} }

// afterBegin has nothing to wait for, since the transaction began by taking the write lock.
func (sqlite) afterBegin(context.Context, *Tx) error { return nil }

// beforeCommit has nothing to check, since a process cannot lose a lock that is in its own memory.
func (sqlite) beforeCommit(context.Context, *Tx) error { return nil }

// purgeLog empties the write-ahead log. In the database file itself, secure_delete has zeroed the deleted rows.
func (sqlite) purgeLog(ctx context.Context, db *sql.DB) error {
	_, err := db.ExecContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`)
	return err
}
