package background

import "sync"

// Signal wakes the loops that wait for something to happen. The zero value is ready for use.
type Signal struct {
	mu sync.Mutex
	// next closes at the next call of Raise. It is nil while nobody waits.
	next chan struct{}
	// relay passes the signal on to the other nodes of a cluster.
	relay func()
}

// Next returns a channel that closes when the signal is next raised.
// A loop that calls it before it looks for work misses no signal.
func (s *Signal) Next() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next == nil {
		s.next = make(chan struct{})
	}
	return s.next
}

// Raise wakes all who wait.
func (s *Signal) Raise() {
	s.raiseHere()
	if s.relay != nil {
		s.relay()
	}
}

func (s *Signal) raiseHere() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next != nil {
		close(s.next)
		s.next = nil
	}
}

// Signals holds the signals that must reach every node of a cluster, by name. Fill it before any of them is in use.
type Signals map[string]*Signal

// Named returns the signal with a name, and makes it if need be.
func (all Signals) Named(name string) *Signal {
	if all[name] == nil {
		all[name] = new(Signal)
	}
	return all[name]
}

// Relay connects every signal to its namesakes on other nodes. The function subscribe must call heard whenever any
// node calls the send function of that name.
func (all Signals) Relay(subscribe func(name string, heard func()) (send func(), err error)) error {
	for name, signal := range all {
		send, err := subscribe(name, signal.raiseHere)
		if err != nil {
			return err
		}
		signal.relay = send
	}
	return nil
}
