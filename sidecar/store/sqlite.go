package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // the driver
)

// FileName is the name of the SQLite file in a data folder.
const FileName = "akin.db"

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
	if err := migrateSQLite(ctx, db); err != nil {
		return nil, errors.Join(fmt.Errorf("database %s: %w", path, err), db.Close())
	}
	return s, nil
}

func sqliteName(path string) string { return "file:" + (&url.URL{Path: path}).EscapedPath() }

func migrateSQLite(ctx context.Context, db *sql.DB) error {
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

// Snapshot copies a database as it is at one moment, while another process may be writing to it.
func Snapshot(ctx context.Context, from, to string) error {
	db, err := sql.Open("sqlite", sqliteName(from)+"?mode=ro&_pragma=busy_timeout(30000)")
	if err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, `VACUUM INTO $1`, to)
	return errors.Join(err, db.Close())
}

// Verify checks the structure of the database's file.
func (s *Store) Verify(ctx context.Context) error {
	verdict, err := scalar[string](ctx, s.Queries, `PRAGMA quick_check`)
	if err == nil && verdict != "ok" {
		err = fmt.Errorf("the database is damaged: %s", verdict)
	}
	return err
}

// SnapshotPrefix starts the name of the folder, within the data folder, in which a backup keeps its snapshot.
const SnapshotPrefix = ".backup-"

// RemoveSnapshots removes those that killed backups have left in a data folder. A backup that is running may then fail.
func RemoveSnapshots(data string) error {
	left, err := fs.Glob(os.DirFS(data), SnapshotPrefix+"*")
	for _, name := range left {
		err = errors.Join(err, os.RemoveAll(filepath.Join(data, name)))
	}
	return err
}
