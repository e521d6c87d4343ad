package catalogue

import "sync"

// Bell wakes all who wait for something to happen. The zero Bell is ready.
type Bell struct {
	// Relay, if set before the bell is in use, passes each ring on to the other nodes.
	Relay func()

	mu   sync.Mutex
	rung chan struct{}
}

// Next returns a channel that closes at the next ring. Take it before looking for work, and no ring is missed.
func (b *Bell) Next() <-chan struct{} {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.rung == nil {
		b.rung = make(chan struct{})
	}
	return b.rung
}

// Ring wakes those who wait.
func (b *Bell) Ring() {
	b.RingHere()
	if b.Relay != nil {
		b.Relay()
	}
}

// RingHere wakes only those who wait on this node.
func (b *Bell) RingHere() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.rung != nil {
		close(b.rung)
		b.rung = nil
	}
}
