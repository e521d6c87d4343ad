package lock

import (
	"context"
	"errors"
	"hash/crc64"
	"sync"

	"github.com/jackc/pgx/v5"
)

// ErrLost tells that the locks of this node have been given away, so that the work under them must not commit.
var ErrLost = errors.New("this node lost its connection to PostgreSQL, and with it its locks")

// Postgres returns a table whose locks keep out all the nodes that use the same database.
// It connects when the first lock is asked for, and again after it has lost its connection.
func Postgres(settings *pgx.ConnConfig) *Table {
	return &Table{peers: &advisoryLocks{settings: settings}}
}

// advisoryLocks keeps other nodes out with PostgreSQL's advisory locks.
type advisoryLocks struct {
	settings *pgx.ConnConfig

	mu      sync.Mutex
	session *session
}

// sessionKey finds in a context the session under whose locks it works.
type sessionKey struct{}

var crcTable = crc64.MakeTable(crc64.ECMA)

// advisoryKey returns the number by which PostgreSQL knows a lock. All the nodes of a cluster must agree on it.
func advisoryKey(name string) int64 { return int64(crc64.Checksum([]byte(name), crcTable)) }

func (a *advisoryLocks) tryLock(ctx context.Context, name string) (context.Context, func(), error) {
	s, err := a.liveSession(ctx)
	if err != nil {
		return nil, nil, err
	}
	key := advisoryKey(name)
	granted, err := s.ask(`SELECT pg_try_advisory_lock($1)`, key)
	if err != nil {
		return nil, nil, err
	}
	if !granted {
		return nil, nil, ErrLocked
	}

	held, cancel := context.WithCancel(context.WithValue(ctx, sessionKey{}, s))
	stopWatching := context.AfterFunc(s.alive, cancel)
	unlock := func() {
		stopWatching()
		cancel()
		// A failure ends the session, which releases the lock too.
		_, _ = s.ask(`SELECT pg_advisory_unlock($1)`, key)
	}
	return held, unlock, nil
}

// liveSession returns the node's session, or a new one if that has ended.
func (a *advisoryLocks) liveSession(ctx context.Context) (*session, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.session != nil && a.session.alive.Err() == nil {
		return a.session, nil
	}
	s, err := openSession(ctx, a.settings)
	if err != nil {
		return nil, err
	}
	a.session = s
	return s, nil
}

func (a *advisoryLocks) close() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.session != nil {
		a.session.end()
	}
}

// CheckHeld returns [ErrLost] if the server has given away the locks under which ctx works, even though this
// node has yet to notice. It returns nil for a context that works under no advisory lock.
//
// Call it just before a commit. ask must run a query for one boolean in the transaction that is to commit.
func CheckHeld(ctx context.Context, ask func(query string, args ...any) (bool, error)) error {
	s, ok := ctx.Value(sessionKey{}).(*session)
	if !ok {
		return nil
	}
	// Another connection can take the session's own lock only once the session is gone.
	gone, err := ask(`SELECT pg_try_advisory_xact_lock($1)`, s.ownKey)
	if err != nil {
		return err
	}
	if gone {
		s.end()
		return ErrLost
	}
	return nil
}
