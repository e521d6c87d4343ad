package store

import (
	"context"
	"errors"
	"sync"
	"time"
)

// ErrLocked tells that another has the lock.
var ErrLocked = errors.New("locked")

// Lock waits for the lock of a name, which keeps out all other holders, on every node.
// Work under held: it ends if this node loses the lock, and no transaction under it commits after that.
func (s *Store) Lock(ctx context.Context, name string) (held context.Context, unlock func(), err error) {
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, 500*time.Millisecond) {
		if held, unlock, err = s.TryLock(ctx, name); !errors.Is(err, ErrLocked) {
			return held, unlock, err
		}
		var released <-chan struct{} // stays nil if the holder is another node
		if holder, ok := s.locks.Load(name); ok {
			released = holder.(chan struct{})
		}
		select {
		case <-released:
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, nil, ctx.Err()
		}
	}
}

// TryLock is [Store.Lock], but returns [ErrLocked] in place of waiting.
func (s *Store) TryLock(ctx context.Context, name string) (held context.Context, unlock func(), err error) {
	released := make(chan struct{})
	if _, taken := s.locks.LoadOrStore(name, released); taken {
		return nil, nil, ErrLocked
	}
	unlockHere := func() {
		s.locks.Delete(name)
		close(released)
	}
	if s.postgres == nil {
		return ctx, unlockHere, nil
	}
	held, unlockThere, err := s.postgres.tryLock(ctx, name)
	if err != nil {
		unlockHere()
		return nil, nil, err
	}
	return held, sync.OnceFunc(func() {
		unlockThere()
		unlockHere()
	}), nil
}

// Lead does a duty that is for one node at a time, until ctx ends. The others stand by, and one
// of them takes over when that node is lost. The duty must go on until its own context ends.
func (s *Store) Lead(ctx context.Context, name string, duty func(context.Context)) {
	for ctx.Err() == nil {
		if held, unlock, err := s.TryLock(ctx, "duty "+name); err == nil {
			duty(held)
			unlock()
		}
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
		}
	}
}
