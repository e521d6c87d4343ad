// Package bus keeps storage events in a NATS JetStream stream until they are
// handled, on an embedded server or an outside one. For a cluster it also keeps objects there.
package bus

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/config"
)

const streamName = "PACS"

var allEvents = event.Subject("*", event.Any)

// Bus is a connection to NATS. It outlasts an outage of an outside server.
type Bus struct {
	// Blobs holds a cluster's working copies and models, and Spool its pushed objects.
	Blobs, Spool *Objects

	embedded *embedded
	cfg      config.NATS
	conn     *nats.Conn
	js       jetstream.JetStream
	setup    sync.Mutex // the server mishandles two requests at once to create one stream
}

// Open connects to the configured server, or starts the embedded one with its files in dir.
func Open(cfg config.NATS, dir string, log *slog.Logger) (*Bus, error) {
	b := &Bus{cfg: cfg}
	b.Blobs, b.Spool = &Objects{bus: b, name: "akin-blobs"}, &Objects{bus: b, name: "akin-spool"}
	options := []nats.Option{
		nats.Name("akin"), nats.MaxReconnects(-1), nats.RetryOnFailedConnect(true), nats.IgnoreAuthErrorAbort(),
		nats.IgnoreDiscoveredServers(), // connect only to what the configuration names
		nats.ReconnectBufSize(-1),      // fail a publish in an outage; the caller repeats it
		cfg.Credentials.NATSLogin(),
	}
	var err error
	if cfg.URL == "" {
		if b.embedded, err = embed(cfg, dir, log); err != nil {
			return nil, err
		}
		options = append(options, nats.InProcessServer(b.embedded))
	} else if tls := cfg.ClientTLS(); tls != nil {
		options = append(options, nats.Secure(tls))
	}
	if b.conn, err = nats.Connect(cfg.URL, options...); err == nil {
		b.js, err = jetstream.New(b.conn)
	}
	if err != nil {
		b.Close()
		return nil, fmt.Errorf("connecting to NATS: %w", err)
	}
	return b, nil
}

// Close ends the connection, and the embedded server if there is one.
func (b *Bus) Close() {
	if b.conn != nil {
		b.conn.Close()
	}
	if b.embedded != nil {
		b.embedded.close()
	}
}

// stream returns the stream that captures the events. One that the operator
// has made is used as it is; otherwise a work queue is created.
func (b *Bus) stream(ctx context.Context) (jetstream.Stream, error) {
	if err := b.connected(); err != nil {
		return nil, err
	}
	b.setup.Lock()
	defer b.setup.Unlock()
	name, err := b.js.StreamNameBySubject(ctx, allEvents)
	if err == nil {
		return b.js.Stream(ctx, name)
	}
	if !errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil, fmt.Errorf("is JetStream enabled on the NATS server? %w", err)
	}
	return b.js.CreateStream(ctx, jetstream.StreamConfig{
		Name:        streamName,
		Description: "Storage events that Akin has yet to handle",
		Subjects:    []string{allEvents},
		Retention:   jetstream.WorkQueuePolicy,
		Storage:     jetstream.FileStorage,
		Replicas:    b.replicas(),
		Discard:     jetstream.DiscardNew, // when full, refuse the publisher rather than drop an event
	})
}

func (b *Bus) connected() error {
	if !b.conn.IsConnected() {
		return errors.Join(errors.New("NATS is not connected; check nats.url and nats.credentials"), b.conn.LastError())
	}
	return nil
}

// Ping returns nil if the server has JetStream for Akin. Unlike [Bus.Check], it creates nothing.
func (b *Bus) Ping(ctx context.Context) error {
	err := b.connected()
	if err == nil {
		_, err = b.js.AccountInfo(ctx)
	}
	return err
}

func (b *Bus) replicas() int {
	if b.cfg.Replicas == 0 && b.conn.ConnectedClusterName() != "" {
		return 3
	}
	return max(b.cfg.Replicas, 1)
}

// Check returns nil if events published now are kept.
func (b *Bus) Check(ctx context.Context) error {
	_, err := b.stream(ctx)
	return err
}

// Publish returns once the server has stored every event.
func (b *Bus) Publish(ctx context.Context, events ...event.Event) error {
	for _, e := range events {
		subject, body := e.Marshal()
		if _, err := b.js.Publish(ctx, subject, body); err != nil {
			return fmt.Errorf("publishing to %s: %w", subject, err)
		}
	}
	return nil
}

// Waiting counts the events not yet handled, by archive. In Akin's own work
// queue that includes archives that are not configured, whose events are kept.
func (b *Bus) Waiting(ctx context.Context) (map[string]int, error) {
	stream, err := b.stream(ctx)
	if err != nil {
		return nil, err
	}
	waiting := map[string]int{}
	if stream.CachedInfo().Config.Retention == jetstream.WorkQueuePolicy {
		info, err := stream.Info(ctx, jetstream.WithSubjectFilter(allEvents))
		if err != nil {
			return nil, err
		}
		for subject, n := range info.State.Subjects {
			waiting[strings.Split(subject, ".")[1]] += int(n)
		}
	}
	// A consumer knows better: an event that was handled while the disk was full may stay in the stream.
	consumers := stream.ListConsumers(ctx)
	for info := range consumers.Info() {
		if archive, ok := strings.CutPrefix(info.Name, consumerPrefix); ok {
			waiting[archive] = int(info.NumPending) + info.NumAckPending
		}
	}
	return waiting, consumers.Err()
}
