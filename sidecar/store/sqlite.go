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
	// maxRebuiltBytes is the size of the largest file that is rebuilt after an erasure.
	// A rebuild holds up all writes, and needs as much temporary space as the file.
	maxRebuiltBytes = 512 << 20
)

// Open opens or creates the SQLite file at path, and migrates it to this version.
func Open(ctx context.Context, path string) (*Store, error) {
	if err := createPrivateFile(path); err != nil {
		return nil, err
	}
	s, err := OpenExisting(path)
	if err != nil {
		return nil, err
	}
	if err := s.migrateSQLite(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("database %s: %w", path, err), s.Close())
	}
	return s, nil
}

// OpenExisting opens a SQLite file that another process may be using. It neither creates nor migrates it.
func OpenExisting(path string) (*Store, error) {
	settings := url.Values{
		"mode": {"rw"},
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
	return newStore(db, sqlite{statements}, lock.Local()), nil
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

// VerifyFile is [Store.Verify] for a file that another process may be using. It only reads.
// It also refuses a file that a later version has migrated.
func VerifyFile(ctx context.Context, path string) error {
	db, err := openReadOnly(path)
	if err != nil {
		return err
	}
	s := newStore(db, sqlite{}, lock.Local())
	defer s.Close()
	if err := s.Verify(ctx); err != nil {
		return err
	}
	return checkSQLiteSchema(ctx, db)
}

func openReadOnly(path string) (*sql.DB, error) {
	return sql.Open("sqlite", sqliteURL(path)+"?mode=ro&_pragma="+busyTimeout)
}

// Verify checks the structure of a SQLite store's file, and that its indexes agree with its tables.
func (s *Store) Verify(ctx context.Context) error {
	// The argument stops the check at the first fault.
	verdict, err := queryValue[string](ctx, s.Queries, `PRAGMA integrity_check(1)`)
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

// purgeDeleted rebuilds the database file, unless it is too large for that, and empties the write-ahead log.
// secure_delete has zeroed each deleted row where it last lay. It misses the copy that a row may have left in the
// unused part of a page, when SQLite moved it to another page.
func (sqlite) purgeDeleted(ctx context.Context, db *sql.DB) error {
	var size int64
	err := db.QueryRowContext(ctx, `SELECT page_count * page_size FROM pragma_page_count, pragma_page_size`).Scan(&size)
	if err != nil {
		return err
	}
	if size <= maxRebuiltBytes {
		// The full-text index may still have the start of a deleted word, as the key of one of its pages.
		if _, err := db.ExecContext(ctx, `INSERT INTO mention_index (mention_index) VALUES ('rebuild')`); err != nil {
			return err
		}
		if _, err := db.ExecContext(ctx, `VACUUM`); err != nil {
			return err
		}
	}
	_, err = db.ExecContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`)
	return err
}
