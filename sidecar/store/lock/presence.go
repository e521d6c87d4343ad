package lock

import (
	"context"
	"errors"
	"time"
)

// Announce lets [Table.Announced] see this process under a name, until ctx ends or the process does.
// Any number of processes may announce the same name.
func (t *Table) Announce(ctx context.Context, name string) {
	for ctx.Err() == nil {
		t.peers.announce(ctx, name)
		select {
		case <-time.After(standbyPause):
		case <-ctx.Done():
		}
	}
}

// Announced tells whether any node of the cluster announces a name. On one machine it is false.
func (t *Table) Announced(ctx context.Context, name string) (bool, error) {
	return t.peers.announced(ctx, name)
}

func (noPeers) announce(ctx context.Context, _ string) { <-ctx.Done() }

func (noPeers) announced(context.Context, string) (bool, error) { return false, nil }

// announce holds a shared lock until ctx ends or the connection is lost.
func (a *advisoryLocks) announce(ctx context.Context, name string) {
	s, err := a.liveSession(ctx)
	if err != nil {
		return
	}
	// A failure of either query ends the session, which releases the lock too.
	key := advisoryKey(name)
	_, _ = s.ask(`SELECT pg_try_advisory_lock_shared($1)`, key)
	select {
	case <-ctx.Done():
		_, _ = s.ask(`SELECT pg_advisory_unlock_shared($1)`, key)
	case <-s.alive.Done():
	}
}

func (a *advisoryLocks) announced(ctx context.Context, name string) (bool, error) {
	held, err := a.askWhetherHeld(ctx, name)
	if errors.Is(err, ErrLost) {
		// The session may have ended unnoticed, as when PostgreSQL restarted. The question needs none of its locks.
		return a.askWhetherHeld(ctx, name)
	}
	return held, err
}

func (a *advisoryLocks) askWhetherHeld(ctx context.Context, name string) (bool, error) {
	s, err := a.liveSession(ctx)
	if err != nil {
		return false, err
	}
	// The view pg_locks has the high half of a key in classid, and the low half in objid.
	const query = `SELECT EXISTS (SELECT FROM pg_locks
		WHERE locktype = 'advisory' AND (classid::bigint << 32 | objid::bigint) = $1
		AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))`
	return s.ask(query, advisoryKey(name))
}
