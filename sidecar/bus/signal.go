package bus

import "github.com/nats-io/nats.go"

// Signal subscribes to a named signal, and returns the function that sends it. The function heard is called whenever
// any node sends it, this one included. A signal is not stored, and is lost in an outage, so use it only to end a
// wait early.
func (b *Bus) Signal(name string, heard func()) (send func(), err error) {
	subject := "akin.signal." + name
	_, err = b.conn.Subscribe(subject, func(*nats.Msg) { heard() })
	send = func() { _ = b.conn.Publish(subject, nil) }
	return send, err
}
