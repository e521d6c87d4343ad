package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/pressly/goose/v3"
)

// This file tells whether a database could be migrated to this version, without changing it.

var (
	// ErrNewerSchema tells that a later version has migrated a database.
	ErrNewerSchema = errors.New("a newer Akin wrote it")
	// ErrCannotMigrate tells that a PostgreSQL database lacks tables which its user may not make.
	ErrCannotMigrate = errors.New("the user in database.url lacks the permission to create Akin's tables")
)

// refuseNewer returns [ErrNewerSchema] if a database's schema is beyond the last that this version knows.
func refuseNewer(current, known int64) error {
	if current > known {
		return fmt.Errorf("%w (schema %d, and this one knows %d); upgrade Akin", ErrNewerSchema, current, known)
	}
	return nil
}

// These queries tell whether a database has the table in which goose notes its migrations.
const (
	sqliteHasVersions   = `SELECT COUNT(*) > 0 FROM sqlite_schema WHERE name = '` + goose.DefaultTablename + `'`
	postgresHasVersions = `SELECT to_regclass('` + goose.DefaultTablename + `') IS NOT NULL`
)

// checkSchema tells whether a database lacks migrations, or returns [ErrNewerSchema].
// It does not ask the provider for the database's version, since that makes goose's table if it is missing.
func (q Queries) checkSchema(ctx context.Context, provider *goose.Provider, hasVersions string) (bool, error) {
	everMigrated, err := queryValue[bool](ctx, q, hasVersions)
	if err != nil || !everMigrated {
		return true, err
	}
	current, err := queryValue[int64](ctx, q, `SELECT COALESCE(MAX(version_id), 0) FROM `+goose.DefaultTablename)
	if err != nil {
		return false, err
	}
	sources := provider.ListSources()
	known := sources[len(sources)-1].Version
	return current < known, refuseNewer(current, known)
}

// checkSQLiteSchema returns why [Open] could not migrate a database, or nil.
func checkSQLiteSchema(ctx context.Context, db *sql.DB) error {
	provider, err := sqliteMigrations(db)
	if err != nil {
		return err
	}
	_, err = Queries{sql: db}.checkSchema(ctx, provider, sqliteHasVersions)
	return err
}

// checkPostgresSchema returns why [OpenPostgres] could not migrate a database, or nil.
func checkPostgresSchema(ctx context.Context, db *sql.DB) error {
	provider, err := postgresMigrations(db)
	if err != nil {
		return err
	}
	q := Queries{sql: db}
	outdated, err := q.checkSchema(ctx, provider, postgresHasVersions)
	if err != nil || !outdated {
		return err
	}
	mayCreate, err := queryValue[bool](ctx, q, `SELECT COALESCE(has_schema_privilege(current_schema(), 'CREATE'), FALSE)`)
	if err == nil && !mayCreate {
		return ErrCannotMigrate
	}
	return err
}
