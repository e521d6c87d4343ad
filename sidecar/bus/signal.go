package bus

import "github.com/nats-io/nats.go"

// Signal calls heard whenever any node, this one included, calls the function returned for the same name.
// A signal is not kept, and is lost in an outage; it can only shorten a wait.
func (b *Bus) Signal(name string, heard func()) (send func(), err error) {
	subject := "akin.signal." + name
	_, err = b.conn.Subscribe(subject, func(*nats.Msg) { heard() })
	return func() { _ = b.conn.Publish(subject, nil) }, err
}
