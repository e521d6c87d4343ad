package lock

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
)

// ErrSharedConnection tells that a pooler lets several clients use one connection to the server, with its locks.
var ErrSharedConnection = errors.New("a pooler shares PostgreSQL's connections among clients, " +
	"so Akin's locks would not hold; in PgBouncer, set pool_mode = session for this database, " +
	"and leave server_reset_query at DISCARD ALL")

// CheckPooler returns [ErrSharedConnection] if a pooler in transaction or statement mode stands before the server.
// It leaves no setting or lock on the server's connections, which other programs may then be using.
//
// Other traffic through the pooler can hide the sharing from this check. So each query of a session checks too.
func CheckPooler(ctx context.Context, settings *pgx.ConnConfig) error {
	settings = settings.Copy()
	settings.AfterConnect = nil
	first, err := pgx.ConnectConfig(ctx, settings)
	if err != nil {
		return err
	}
	defer first.Close(ctx)
	own, err := serverProcess(ctx, first)
	if err != nil {
		return err
	}
	// A pooler greets its client with a made-up process ID.
	if own == first.PgConn().PID() {
		return nil
	}

	second, err := pgx.ConnectConfig(ctx, settings)
	if err != nil {
		return err
	}
	defer second.Close(ctx)
	// A pooler that hands out its connections in turn moves the first client to another process.
	// One that prefers the connection used last gives the second client the process of the first.
	for _, client := range []*pgx.Conn{first, second, first, first, second} {
		process, err := serverProcess(ctx, client)
		if err != nil {
			return err
		}
		moved := client == first && process != own
		shared := client == second && process == own
		if moved || shared {
			return ErrSharedConnection
		}
	}
	return nil
}

// serverProcess returns the ID of the server's process that answers a client's next query.
func serverProcess(ctx context.Context, client *pgx.Conn) (id uint32, err error) {
	err = client.QueryRow(ctx, `SELECT pg_backend_pid()`, pgx.QueryExecModeSimpleProtocol).Scan(&id)
	return id, err
}
