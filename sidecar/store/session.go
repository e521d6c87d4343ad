package store

import (
	"context"
	"errors"
	"fmt"
	"hash/crc64"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	// sessionTimeout is how long the locks of a node outlast its silence. A killed process loses them at once.
	sessionTimeout = 30 * time.Second
	// A node that gets no answer in answerTimeout gives its locks up, before the server takes them.
	answerTimeout = 20 * time.Second
	heartbeat     = 2 * time.Second
)

var (
	errLocksLost = errors.New("this node lost its connection to PostgreSQL, and with it its locks")
	lockKeys     = crc64.MakeTable(crc64.ECMA)
)

// session is the one connection that holds all of a node's advisory locks.
type session struct {
	// key is a lock that it holds all its life, by which others can tell that it lives.
	key   int64
	alive context.Context
	end   context.CancelFunc

	mu   sync.Mutex
	conn *pgx.Conn
}

// sessionKey finds in a context the session under whose locks it works.
type sessionKey struct{}

func openSession(ctx context.Context, settings *pgx.ConnConfig) (*session, error) {
	settings = settings.Copy()
	settings.RuntimeParams["idle_session_timeout"] = fmt.Sprint(sessionTimeout.Milliseconds())
	conn, err := pgx.ConnectConfig(ctx, settings)
	if err != nil {
		return nil, err
	}
	s := &session{key: rand.Int64(), conn: conn}
	s.alive, s.end = context.WithCancel(context.Background())
	go s.keepAlive()
	_, err = s.ask(`SELECT pg_try_advisory_lock($1)`, s.key)
	return s, err
}

func (s *session) keepAlive() {
	for s.alive.Err() == nil {
		select {
		case <-time.After(heartbeat):
			_, _ = s.ask(`SELECT TRUE`)
		case <-s.alive.Done():
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = s.conn.Close(s.alive)
}

// ask runs a query, and ends the session if that fails. It takes no caller's context, whose end would close the connection.
func (s *session) ask(query string, args ...any) (yes bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	ctx, cancel := context.WithTimeout(s.alive, answerTimeout)
	defer cancel()
	if err := s.conn.QueryRow(ctx, query, args...).Scan(&yes); err != nil {
		s.end()
		return false, errors.Join(errLocksLost, err)
	}
	return yes, nil
}

// liveSession returns the node's session, or a new one if that has ended.
func (p *postgres) liveSession(ctx context.Context) (*session, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.session == nil || p.session.alive.Err() != nil {
		s, err := openSession(ctx, p.settings)
		if err != nil {
			return nil, err
		}
		p.session = s
	}
	return p.session, nil
}

func (p *postgres) tryLock(ctx context.Context, name string) (context.Context, func(), error) {
	s, err := p.liveSession(ctx)
	if err != nil {
		return nil, nil, err
	}
	key := int64(crc64.Checksum([]byte(name), lockKeys))
	if got, err := s.ask(`SELECT pg_try_advisory_lock($1)`, key); err != nil {
		return nil, nil, err
	} else if !got {
		return nil, nil, ErrLocked
	}
	held, cancel := context.WithCancel(context.WithValue(ctx, sessionKey{}, s))
	detach := context.AfterFunc(s.alive, cancel)
	return held, func() {
		detach()
		cancel()
		_, _ = s.ask(`SELECT pg_advisory_unlock($1)`, key) // a failure ends the session, which unlocks too
	}, nil
}

// checkLocks fails a transaction whose locks the server has given away, though this node has yet to notice.
func checkLocks(ctx context.Context, q Queries) error {
	s, ok := ctx.Value(sessionKey{}).(*session)
	if !ok {
		return nil
	}
	gone, err := scalar[bool](ctx, q, `SELECT pg_try_advisory_xact_lock($1)`, s.key)
	if gone {
		s.end()
		return errLocksLost
	}
	return err
}
