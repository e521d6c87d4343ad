package relay

import (
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"example.com/akin/plugin/event"
)

// publisher is a connection to JetStream. It does not reconnect on its own,
// since the client would then hide why it cannot: the relay calls connect again.
type publisher struct {
	cfg  Config
	conn *nats.Conn
	js   jetstream.JetStream
}

// connect does nothing while the connection holds.
func (p *publisher) connect() (err error) {
	if p.conn != nil && p.conn.IsConnected() {
		return nil
	}
	options := append([]nats.Option{nats.Name("akin-orthanc-" + p.cfg.Archive), nats.NoReconnect()}, p.cfg.natsOptions...)
	if p.conn, err = nats.Connect(p.cfg.NATSURL, options...); err != nil {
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
	if cause := p.conn.LastError(); cause != nil { // a missing permission otherwise looks like a timeout
		err = cause
	}
	p.close() // it may be dead without knowing
	return fmt.Errorf("publishing to %s: %w", subject, err)
}

func (p *publisher) close() {
	if p.conn != nil {
		p.conn.Close()
	}
}
