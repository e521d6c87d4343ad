package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"

	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store/lock"
)

const (
	// poolSize bounds a node's connections, besides the one that holds its locks.
	poolSize = 12
	// connectTimeout applies unless the URL gives one.
	connectTimeout = 10 * time.Second
)

// OpenPostgres connects to a PostgreSQL database with pgvector, and migrates it to this version.
func OpenPostgres(ctx context.Context, url string) (*Store, error) {
	settings, err := postgresSettings(url)
	if err != nil {
		return nil, err
	}
	db := stdlib.OpenDB(*settings)
	db.SetMaxOpenConns(poolSize)
	db.SetMaxIdleConns(poolSize)

	s := newStore(db, postgres{settings: settings}, lock.Postgres(settings))
	if err := s.migratePostgres(ctx); err != nil {
		err = fmt.Errorf("database %s on %s: %w", settings.Database, settings.Host, err)
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// CheckPostgres tells which versions a database has, or why Akin cannot use it. It changes nothing.
func CheckPostgres(ctx context.Context, url string) (string, error) {
	settings, err := postgresSettings(url)
	if err != nil {
		return "", err
	}
	if err := lock.CheckPooler(ctx, settings); err != nil {
		return "", err
	}
	db := stdlib.OpenDB(*settings)
	defer db.Close()

	// pgvector is usable if it is installed, or if this user may install it.
	const query = `SELECT 'PostgreSQL ' || current_setting('server_version') || ', pgvector ' || version
		FROM (
			SELECT COALESCE(installed_version, default_version) AS version FROM pg_available_extensions
			WHERE name = 'vector' AND (installed_version IS NOT NULL OR current_setting('is_superuser') = 'on')
		) AS usable
		WHERE CAST(string_to_array(version, '.') AS INTEGER[]) >= '{0,8}'`
	versions, err := queryValue[string](ctx, Queries{sql: db}, query)
	if errors.Is(err, record.ErrNotFound) {
		return "", errors.New("the database lacks pgvector 0.8 or later")
	}
	if err != nil {
		return "", err
	}
	return versions, checkPostgresSchema(ctx, db)
}

func postgresSettings(url string) (*pgx.ConnConfig, error) {
	settings, err := pgx.ParseConfig(url)
	if err != nil {
		// The parser's own error may quote the password.
		return nil, errors.New("database.url is not a valid PostgreSQL URL, or a file that it names cannot be read")
	}
	if settings.ConnectTimeout == 0 {
		settings.ConnectTimeout = connectTimeout
	}
	settings.RuntimeParams["application_name"] = "akin"
	settings.AfterConnect = setUpConnection
	return settings, nil
}

// setUpConnection sets what Akin relies on. It uses statements, because PgBouncer refuses these as start-up parameters.
func setUpConnection(ctx context.Context, conn *pgconn.PgConn) error {
	// A node that falls silent in a transaction must not hold up the others for long.
	timeout := fmt.Sprint(`SET idle_in_transaction_session_timeout = `, lock.SessionTimeout.Milliseconds())
	// Each statement must see what was committed while its transaction waited for the write lock.
	const isolation = `SET default_transaction_isolation = 'read committed'`
	return conn.Exec(ctx, timeout+"; "+isolation).Close()
}

// postgres is the [engine] of a cluster, where other nodes share the database.
type postgres struct{ settings *pgx.ConnConfig }

func (postgres) queries(on querier) Queries { return Queries{sql: textCleaner{on}} }

// takeWriteLock makes a transaction wait for those of all other nodes.
// Its key is a pair of numbers, so it cannot collide with those of package lock, which are single numbers.
const takeWriteLock = `SELECT pg_advisory_xact_lock(1, 1)`

func (postgres) afterBegin(ctx context.Context, tx *Tx) error { return tx.exec(ctx, takeWriteLock) }

// beforeCommit fails a transaction that works under a lock which this node has lost.
func (postgres) beforeCommit(ctx context.Context, tx *Tx) error {
	return lock.CheckHeld(ctx, func(query string, args ...any) (bool, error) {
		return queryValue[bool](ctx, tx.Queries, query, args...)
	})
}

// purgeDeleted can do nothing. PostgreSQL keeps copies of deleted rows until it vacuums and reuses their space,
// and no client can make that happen sooner.
func (postgres) purgeDeleted(context.Context, *sql.DB) error { return nil }

// textCleaner replaces the bytes that PostgreSQL refuses in text, so that an odd header does not fail for ever.
type textCleaner struct{ querier }

func (c textCleaner) ExecContext(ctx context.Context, statement string, args ...any) (sql.Result, error) {
	return c.querier.ExecContext(ctx, statement, cleanText(args)...)
}

func (c textCleaner) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	return c.querier.QueryContext(ctx, query, cleanText(args)...)
}

// cleanText returns the values with U+FFFD in place of each NUL and each invalid UTF-8 sequence in their strings.
// That includes strings of a named type, such as [record.Kind].
func cleanText(values []any) []any {
	const replacement = "\uFFFD"
	clean := make([]any, len(values))
	for n, value := range values {
		reflected := reflect.ValueOf(value)
		if reflected.Kind() == reflect.String {
			valid := strings.ToValidUTF8(reflected.String(), replacement)
			value = strings.ReplaceAll(valid, "\x00", replacement)
		}
		clean[n] = value
	}
	return clean
}
