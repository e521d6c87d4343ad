// Package lock provides named locks, by which Akin does one piece of work at a time.
//
// On one machine they live in the memory of the process. In a cluster they are PostgreSQL's advisory locks,
// and so keep out the other nodes too.
package lock

import (
	"context"
	"errors"
	"sync"
	"time"
)

// ErrLocked tells that another holder has the lock.
var ErrLocked = errors.New("locked")

const (
	// A waiter asks for a lock again after firstPause, and doubles the pause each time up to longestPause.
	firstPause   = 5 * time.Millisecond
	longestPause = 500 * time.Millisecond
	// standbyPause is how often a node that stands by tries to take over a duty.
	standbyPause = time.Second
)

// Table is a set of named locks. It is safe for concurrent use.
type Table struct {
	// taken has, for each name that this process has locked, a channel that closes when the lock is released.
	taken sync.Map
	peers peers
}

// peers keeps other processes out of a lock that this process has taken.
type peers interface {
	tryLock(ctx context.Context, name string) (held context.Context, unlock func(), err error)
	announce(ctx context.Context, name string)
	announced(ctx context.Context, name string) (bool, error)
	close()
}

// Local returns a table for a single process.
func Local() *Table { return &Table{peers: noPeers{}} }

// noPeers stands in where there is no other process.
type noPeers struct{}

func (noPeers) tryLock(ctx context.Context, _ string) (context.Context, func(), error) {
	return ctx, func() {}, nil
}

func (noPeers) close() {}

// Close gives up the table's connection, if it has one, and with it the locks that other nodes can see.
func (t *Table) Close() { t.peers.close() }

// Lock waits for the lock of a name, which keeps out all other holders, on every node.
//
// Do the work under the context held. It ends if this node loses the lock, and from then on no transaction
// under it commits.
func (t *Table) Lock(ctx context.Context, name string) (held context.Context, unlock func(), err error) {
	pause := firstPause
	for {
		held, unlock, err = t.TryLock(ctx, name)
		if !errors.Is(err, ErrLocked) {
			return held, unlock, err
		}
		select {
		case <-t.released(name):
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, nil, ctx.Err()
		}
		pause = min(2*pause, longestPause)
	}
}

// released returns a channel that closes when this process releases a lock.
// If the holder is another node, the channel is nil, and so is never ready.
func (t *Table) released(name string) <-chan struct{} {
	channel, ok := t.taken.Load(name)
	if !ok {
		return nil
	}
	return channel.(chan struct{})
}

// TryLock is like [Table.Lock], but returns [ErrLocked] instead of waiting.
func (t *Table) TryLock(ctx context.Context, name string) (held context.Context, unlock func(), err error) {
	released := make(chan struct{})
	_, taken := t.taken.LoadOrStore(name, released)
	if taken {
		return nil, nil, ErrLocked
	}
	unlockHere := func() {
		t.taken.Delete(name)
		close(released)
	}

	held, unlockForPeers, err := t.peers.tryLock(ctx, name)
	if err != nil {
		unlockHere()
		return nil, nil, err
	}
	unlock = sync.OnceFunc(func() {
		unlockForPeers()
		unlockHere()
	})
	return held, unlock, nil
}

// Lead does a duty that is for one node at a time, until ctx ends. The other nodes stand by, and one of them
// takes over when the leader is lost. The duty must go on until its own context ends.
func (t *Table) Lead(ctx context.Context, name string, duty func(context.Context)) {
	for ctx.Err() == nil {
		held, unlock, err := t.TryLock(ctx, dutyLock(name))
		if err == nil {
			duty(held)
			unlock()
		}
		select {
		case <-time.After(standbyPause):
		case <-ctx.Done():
		}
	}
}

// Held tells whether anyone holds the lock of a name, on any node.
func (t *Table) Held(ctx context.Context, name string) (bool, error) {
	if _, taken := t.taken.Load(name); taken {
		return true, nil
	}
	// An announcement is a shared lock, and the query that finds one finds an exclusive lock too.
	return t.peers.announced(ctx, name)
}

// Led tells whether any node does a duty of [Table.Lead].
func (t *Table) Led(ctx context.Context, name string) (bool, error) {
	return t.Held(ctx, dutyLock(name))
}

func dutyLock(name string) string { return "duty " + name }
