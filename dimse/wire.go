package dimse

import (
	"cmp"
	"net"
	"sync"
	"time"
)

// wire is a connection on which every read and write has a time limit.
type wire struct {
	net.Conn
	timeout time.Duration
	ackNow  func() // see quickAck
	// pollUntil, if set, ends a read sooner. Only the goroutine that reads uses it.
	pollUntil time.Time

	mu            sync.Mutex
	fixedDeadline time.Time // if set, it takes the place of the timeout
}

// renewDeadline sets the connection's deadline: the fixed one if there is one, or else the timeout from now.
func (w *wire) renewDeadline() {
	w.mu.Lock()
	defer w.mu.Unlock()
	deadline := cmp.Or(w.fixedDeadline, time.Now().Add(w.timeout))
	_ = w.SetDeadline(deadline) // if the connection is closed, the next read or write reports that
}

// setFixedDeadline sets a deadline that traffic does not extend, or lifts it if given the zero time.
// It also applies to a read or write that is under way.
func (w *wire) setFixedDeadline(deadline time.Time) {
	w.mu.Lock()
	w.fixedDeadline = deadline
	w.mu.Unlock()
	w.renewDeadline()
}

func (w *wire) Read(p []byte) (int, error) {
	w.renewDeadline()
	if !w.pollUntil.IsZero() {
		_ = w.SetReadDeadline(w.pollUntil)
	}
	w.ackNow()
	return w.Conn.Read(p)
}

func (w *wire) Write(p []byte) (int, error) {
	w.renewDeadline()
	return w.Conn.Write(p)
}
