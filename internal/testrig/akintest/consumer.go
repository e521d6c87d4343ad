package akintest

import (
	"context"
	"fmt"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"example.com/akin/internal/testrig"
	"example.com/akin/plugin/event"
)

// NATS is an outside server with JetStream, as a process that can be killed.
type NATS struct {
	URL string

	t               testing.TB
	address, config string
	process         *testrig.Process
}

// StartNATS starts a server on loopback. The package must use [Main].
func StartNATS(t testing.TB) *NATS {
	dir := t.TempDir()
	n := &NATS{t: t, address: FreeAddress(t)}
	n.URL = "nats://" + n.address
	settings := fmt.Sprintf("listen: %q\njetstream {store_dir: %q}\n", n.address, dir)
	n.config = testrig.WriteFile(t, dir, "nats.conf", []byte(settings))
	n.Start()
	return n
}

// Config returns the table that makes Akin use the server.
func (n *NATS) Config() string { return fmt.Sprintf("[nats]\nurl = %q\n", n.URL) }

// Start starts the server, as after [NATS.Kill].
func (n *NATS) Start() {
	n.process = SpawnNATS(n.t, n.config)
	testrig.AwaitPort(n.t, n.address)
}

// Kill ends the server at once.
func (n *NATS) Kill() { n.process.Stop(os.Kill) }

// Consumer is another system that reads all of Akin's results from the stream. It outlasts outages of NATS.
type Consumer struct {
	Inbox
	js jetstream.JetStream
	// next is the sequence number in the stream from which it goes on.
	next uint64
}

// StartConsumer reads results until the test ends. The URL may hold a user and a password.
// Neither the server nor the stream need exist yet.
func StartConsumer(t testing.TB, url string) *Consumer {
	t.Helper()
	const retryEvery = 100 * time.Millisecond
	keepTrying := []nats.Option{nats.MaxReconnects(-1), nats.RetryOnFailedConnect(true), nats.ReconnectWait(retryEvery)}
	conn, err := nats.Connect(url, keepTrying...)
	if err != nil {
		t.Fatal(err)
	}
	c := &Consumer{Inbox: Inbox{t: t}, next: 1}
	c.js, err = jetstream.New(conn)
	if err != nil {
		t.Fatal(err)
	}

	var reading sync.WaitGroup
	reading.Go(func() {
		for t.Context().Err() == nil {
			c.read(t.Context())
			time.Sleep(retryEvery)
		}
	})
	t.Cleanup(func() {
		conn.Close()
		reading.Wait()
	})
	return c
}

// read takes results through a consumer of its own, until NATS fails or none has come for a while.
func (c *Consumer) read(ctx context.Context) {
	const patience = 2 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	results := event.ResultSubject("*", event.Any)
	stream, err := c.js.StreamNameBySubject(ctx, results)
	if err != nil {
		return
	}
	consumer, err := c.js.CreateConsumer(ctx, stream, jetstream.ConsumerConfig{
		FilterSubject: results,
		DeliverPolicy: jetstream.DeliverByStartSequencePolicy,
		OptStartSeq:   c.next,
		AckPolicy:     jetstream.AckNonePolicy,
	})
	if err != nil {
		return
	}
	for {
		message, err := consumer.Next(jetstream.FetchMaxWait(patience))
		if err != nil {
			return
		}
		c.take(message)
	}
}

func (c *Consumer) take(message jetstream.Msg) {
	e, err := parseEvent(message.Data())
	if err != nil || message.Subject() != event.ResultSubject(e.Data.Archive, e.Kind) {
		c.t.Errorf("the stream has %s\n%s\n%v", message.Subject(), message.Data(), err)
	}
	c.add(e)
	if metadata, err := message.Metadata(); err == nil {
		c.next = metadata.Sequence.Stream + 1
	}
}
