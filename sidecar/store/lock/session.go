package lock

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	// SessionTimeout is how long a node that has fallen silent keeps its locks. A killed process loses them at once.
	SessionTimeout = 30 * time.Second
	// answerTimeout is how long a node waits for the server. It is shorter than SessionTimeout, so that the node
	// gives up its locks before the server takes them.
	answerTimeout = 20 * time.Second
	// heartbeat is how often a node shows the server that it is alive.
	heartbeat = 2 * time.Second
)

// session is the one connection that holds all of a node's advisory locks.
type session struct {
	// ownKey is a lock that the session holds all its life. Other connections can tell by it that the session lives.
	ownKey int64
	// alive ends with the session.
	alive context.Context
	end   context.CancelFunc

	mu   sync.Mutex
	conn *pgx.Conn
}

func openSession(ctx context.Context, settings *pgx.ConnConfig) (*session, error) {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	if err := CheckPooler(ctx, settings); err != nil {
		return nil, err
	}
	settings = settings.Copy()
	// On a connection that turns out to be shared, a prepared statement would fail first, and hide the cause.
	settings.DefaultQueryExecMode = pgx.QueryExecModeExec
	conn, err := pgx.ConnectConfig(ctx, settings)
	if err != nil {
		return nil, err
	}
	s := &session{ownKey: rand.Int64(), conn: conn}
	s.alive, s.end = context.WithCancel(context.Background())
	go s.keepAlive()
	if err := s.claimConnection(); err != nil {
		return nil, err
	}
	return s, nil
}

// ownerSetting is a setting of the server's connection that names the session whose locks that connection holds.
const ownerSetting = "akin.lock_owner"

// claimConnection marks the server's connection as this session's, unless it is another's.
func (s *session) claimConnection() error {
	const claim = `SELECT set_config('` + ownerSetting + `', $1, FALSE) <> ''
		AND set_config('idle_session_timeout', $2, FALSE) <> ''`
	const nobody = ""
	timeout := fmt.Sprint(SessionTimeout.Milliseconds())
	if _, err := s.askIfOwnedBy(nobody, claim, fmt.Sprint(s.ownKey), timeout); err != nil {
		return err
	}
	_, err := s.ask(`SELECT pg_try_advisory_lock($1)`, s.ownKey)
	return err
}

// keepAlive sends heartbeats until the session ends, and then closes the connection.
func (s *session) keepAlive() {
	for s.alive.Err() == nil {
		select {
		case <-time.After(heartbeat):
			_, _ = s.ask(`SELECT TRUE`) // A failure ends the session, and so the loop.
		case <-s.alive.Done():
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = s.conn.Close(s.alive)
}

// ask runs a query for one boolean, which has no FROM or WHERE, and ends the session if that fails.
// It takes no context from its caller, because cancelling a query would close the connection with all its locks.
func (s *session) ask(query string, args ...any) (bool, error) {
	return s.askIfOwnedBy(fmt.Sprint(s.ownKey), query, args...)
}

// askIfOwnedBy does the work of [session.ask]. The query has no effect on a connection that has another owner.
func (s *session) askIfOwnedBy(owner, query string, args ...any) (bool, error) {
	query += fmt.Sprintf(` WHERE COALESCE(current_setting('%s', TRUE), '') = '%s'`, ownerSetting, owner)
	s.mu.Lock()
	defer s.mu.Unlock()
	ctx, cancel := context.WithTimeout(s.alive, answerTimeout)
	defer cancel()
	var answer bool
	err := s.conn.QueryRow(ctx, query, args...).Scan(&answer)
	if errors.Is(err, pgx.ErrNoRows) {
		err = ErrSharedConnection
	}
	if err != nil {
		s.end()
		return false, errors.Join(ErrLost, err)
	}
	return answer, nil
}
