package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
)

// FileName is the name of the SQLite file in a data folder.
const FileName = "akin.db"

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
