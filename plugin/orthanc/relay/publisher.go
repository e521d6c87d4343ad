package relay

import (
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"example.com/akin/plugin/event"
)

// publisher is a connection to JetStream. The client's automatic reconnection is off, because it would hide
// why a connection fails. The relay calls connect again instead.
type publisher struct {
	cfg  Config
	conn *nats.Conn
	js   jetstream.JetStream
}

// connect connects to NATS, unless the connection is still up.
func (p *publisher) connect() (err error) {
	if p.conn != nil && p.conn.IsConnected() {
		return nil
	}
	options := []nats.Option{nats.Name("akin-orthanc-" + p.cfg.Archive), nats.NoReconnect()}
	options = append(options, p.cfg.natsOptions...)
	p.conn, err = nats.Connect(p.cfg.NATSURL, options...)
	if err != nil {
		return fmt.Errorf("connecting to %s: %w", p.cfg.NATSURL, err)
	}
	p.js, err = jetstream.New(p.conn)
	return err
}

// publish returns nil once a stream has stored the event.
func (p *publisher) publish(ctx context.Context, kind event.Kind, instance event.Instance) error {
	subject, body := event.Event{Archive: p.cfg.Archive, Kind: kind, Instance: instance}.Marshal()
	_, err := p.js.Publish(ctx, subject, body)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, jetstream.ErrNoStreamResponse):
		return fmt.Errorf("no JetStream stream takes %s yet; `akin serve` creates one", subject)
	}
	// A missing permission makes Publish time out, and only the connection's last error names the cause.
	if cause := p.conn.LastError(); cause != nil {
		err = cause
	}
	// The connection may be dead although the client has not noticed, so the next attempt makes a new one.
	p.close()
	return fmt.Errorf("publishing to %s: %w", subject, err)
}

func (p *publisher) close() {
	if p.conn != nil {
		p.conn.Close()
	}
}
