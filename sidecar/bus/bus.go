// Package bus keeps storage events in a NATS JetStream stream until they are
// handled, on an embedded server or an outside one. It publishes results to a second stream.
// For a cluster it also keeps objects there.
package bus

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/config"
)

const (
	// streamName is the name of the stream of events, if Akin creates it.
	streamName = "PACS"
	// streamDescription tells Akin's own stream from one that an operator has made under the same name.
	streamDescription = "Storage events that Akin has yet to handle"
	// defaultClusterReplicas is the least number of copies that survives the loss of one server.
	defaultClusterReplicas = 3
)

// allEvents is the subject filter for the storage events of every archive.
var allEvents = event.Subject("*", event.Any)

// Bus is a connection to NATS. It reconnects by itself after an outage.
type Bus struct {
	// Blobs holds a cluster's working copies and models, and Spool its pushed objects.
	Blobs, Spool *Objects

	// embedded is nil if the server is an outside one.
	embedded *embeddedServer
	cfg      config.NATS
	log      *slog.Logger
	conn     *nats.Conn
	js       jetstream.JetStream
	// creatingStream is held while a stream may be created. The server mishandles two requests at once to create one.
	creatingStream sync.Mutex
	// resultsChecked tells that the last result was stored, so that there is no need to look for its stream.
	resultsChecked atomic.Bool
	// limitsApplied has the names of the streams that [Bus.applyLimit] has seen.
	limitsApplied sync.Map
}

// Open connects to the configured server, or starts the embedded one with its files in dir.
func Open(cfg config.NATS, dir string, log *slog.Logger) (*Bus, error) {
	b := &Bus{cfg: cfg, log: log}
	b.Blobs = &Objects{bus: b, name: "akin-blobs"}
	b.Spool = &Objects{bus: b, name: "akin-spool"}
	options := []nats.Option{
		nats.Name("akin"),
		// Never give up connecting, even if the server is down at the start or refuses the credentials.
		nats.MaxReconnects(-1),
		nats.RetryOnFailedConnect(true),
		nats.IgnoreAuthErrorAbort(),
		// Connect only to the servers that the configuration names.
		nats.IgnoreDiscoveredServers(),
		// Fail a publish during an outage rather than buffer it. The caller repeats it.
		nats.ReconnectBufSize(-1),
		cfg.Credentials.NATSLogin(),
	}
	var err error
	if cfg.URL == "" {
		b.embedded, err = startEmbedded(cfg, dir, log)
		if err != nil {
			return nil, err
		}
		options = append(options, nats.InProcessServer(b.embedded))
	} else if cfg.ClientTLS() != nil {
		options = append(options, nats.Secure(cfg.ClientTLS()))
	}
	b.conn, err = nats.Connect(cfg.URL, options...)
	if err == nil {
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
	if err := b.checkConnected(); err != nil {
		return nil, err
	}
	b.creatingStream.Lock()
	defer b.creatingStream.Unlock()
	name, err := b.js.StreamNameBySubject(ctx, allEvents)
	if err == nil {
		stream, err := b.js.Stream(ctx, name)
		if err == nil && stream.CachedInfo().Config.Description == streamDescription {
			b.applyLimit(ctx, stream.CachedInfo(), b.cfg.EventsMB)
		}
		return stream, err
	}
	if !errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil, fmt.Errorf("is JetStream enabled on the NATS server? %w", err)
	}
	settings := jetstream.StreamConfig{
		Name:        streamName,
		Description: streamDescription,
		Subjects:    []string{allEvents},
		Retention:   jetstream.WorkQueuePolicy,
		// When the stream is full, refuse the publisher rather than drop an event.
		Discard: jetstream.DiscardNew,
	}
	return b.createStream(ctx, settings, b.cfg.EventsMB)
}

func (b *Bus) checkConnected() error {
	if !b.conn.IsConnected() {
		return errors.Join(errors.New("NATS is not connected; check nats.url and nats.credentials"), b.conn.LastError())
	}
	return nil
}

// Ping returns nil if the server has JetStream for Akin. Unlike [Bus.Check], it creates nothing.
func (b *Bus) Ping(ctx context.Context) error {
	if err := b.checkConnected(); err != nil {
		return err
	}
	_, err := b.js.AccountInfo(ctx)
	return err
}

// replicas returns how many copies to keep of a stream that Akin creates.
func (b *Bus) replicas() int {
	if b.cfg.Replicas == 0 && b.conn.ConnectedClusterName() != "" {
		return defaultClusterReplicas
	}
	return max(b.cfg.Replicas, 1)
}

// Check returns nil if events published now are kept. It creates the stream if there is none.
func (b *Bus) Check(ctx context.Context) error {
	_, err := b.stream(ctx)
	return err
}

// Publish returns once the server has stored every event.
func (b *Bus) Publish(ctx context.Context, events ...event.Event) error {
	for _, e := range events {
		subject, body := e.Marshal()
		_, err := b.js.Publish(ctx, subject, body)
		if isFull(err) {
			return fmt.Errorf("the stream of events is full; let Akin catch up, or raise nats.events_mb: %w", err)
		}
		if err != nil {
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
			archive := strings.Split(subject, ".")[1] // The subject is pacs.ARCHIVE.instance.KIND.
			waiting[archive] += int(n)
		}
	}
	// Where an archive has a consumer, its count replaces the stream's, because
	// an event that was handled while the disk was full may stay in the stream.
	consumers := stream.ListConsumers(ctx)
	for info := range consumers.Info() {
		archive := strings.TrimPrefix(info.Name, consumerPrefix)
		// In an operator's stream, a consumer of results may have such a name too.
		isOwn := info.Name == consumerPrefix+archive && info.Config.FilterSubject == event.Subject(archive, event.Any)
		if isOwn {
			waiting[archive] = int(info.NumPending) + info.NumAckPending
		}
	}
	return waiting, consumers.Err()
}
