package bus

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"example.com/akin/internal/testrig"
	"example.com/akin/sidecar/config"
)

// startAccount starts a server whose one account has some limits, and returns the configuration for joining it.
func startAccount(t *testing.T, limits string) config.NATS {
	t.Helper()
	const format = `listen: "127.0.0.1:-1"
		jetstream {store_dir: %q}
		accounts {AKIN {users: [{user: akin, password: secret}], jetstream {%s}}}`
	dir := t.TempDir()
	path := testrig.WriteFile(t, dir, "nats.conf", fmt.Appendf(nil, format, dir, limits))
	options, err := server.ProcessConfigFile(path)
	check(t, err)
	options.NoSigs = true
	s, err := server.NewServer(options)
	check(t, err)
	s.Start()
	t.Cleanup(s.WaitForShutdown)
	t.Cleanup(s.Shutdown)
	if !s.ReadyForConnections(time.Minute) {
		t.Fatal("NATS did not start")
	}
	return config.NATS{URL: s.ClientURL(), Credentials: "akin:secret"}
}

func streamInfo(t *testing.T, b *Bus, name string) *jetstream.StreamInfo {
	t.Helper()
	stream, err := b.js.Stream(t.Context(), name)
	check(t, err)
	return stream.CachedInfo()
}

func TestEveryStreamFitsAnAccountThatRequiresLimits(t *testing.T) {
	for _, limits := range []string{"max_file: 100MB", "disk_max_stream_bytes: 10MB", "max_streams: 4"} {
		b := open(t, startAccount(t, "max_bytes_required: true, "+limits))
		publish(t, b, stored("main", "1.1"))
		check(t, publishResult(t, b, "a"))
		check(t, b.Blobs.Put(t.Context(), "a", []byte("a")))
		check(t, b.Spool.Put(t.Context(), "a", []byte("a")))
	}
}

func TestAFullStreamRefusesEventsAndDropsNone(t *testing.T) {
	cfg := startAccount(t, "max_bytes_required: true")
	cfg.EventsMB = 1
	b := open(t, cfg)
	check(t, b.Check(t.Context()))
	large := func(n int) string { return fmt.Sprint(n, strings.Repeat("1", 100<<10)) }
	taken := 0
	var err error
	for ; taken < 100; taken++ {
		err = b.Publish(t.Context(), stored("main", large(taken)))
		if err != nil {
			break
		}
	}
	if err == nil || !strings.Contains(err.Error(), "nats.events_mb") {
		t.Fatalf("after %d events: %v", taken, err)
	}

	deliveries := consume(t, b, "main", acknowledge)
	for n := range taken {
		expectDelivery(t, deliveries, stored("main", large(n)), 1)
	}
	testrig.Eventually(t, "room again", func() bool { return b.Publish(t.Context(), stored("main", large(0))) == nil })
}

func TestABucketGrowsToTheAccountsLimitAndCanThenBeEmptied(t *testing.T) {
	ctx := t.Context()
	spool := open(t, startAccount(t, "max_bytes_required: true, max_file: 32MB")).Spool
	// The bucket starts with 4 MB.
	check(t, spool.Put(ctx, "large", make([]byte, 20<<20)))
	var err error
	for size := 1 << 20; size > 0; size /= 4 {
		err = nil
		for n := 0; err == nil; n++ {
			err = spool.Put(ctx, fmt.Sprint(size, "/", n), make([]byte, size))
		}
	}
	if !strings.Contains(err.Error(), "is full") {
		t.Fatal(err)
	}
	kept, err := spool.Get(ctx, "large")
	if len(kept) != 20<<20 || err != nil {
		t.Fatalf("the oldest object has %d bytes: %v", len(kept), err)
	}
	check(t, spool.Delete(ctx, "large"))
	check(t, spool.Put(ctx, "next", make([]byte, 1<<20)))
}

func TestStreamsWithoutALimitGetOneAndKeepWhatTheyHold(t *testing.T) {
	ctx := t.Context()
	cfg := startAccount(t, "max_streams: 4")
	before := open(t, cfg)
	for range 3 {
		publish(t, before, stored("main", strings.Repeat("1", 512<<10)))
	}
	check(t, before.Blobs.Put(ctx, "a", []byte("a")))
	// This is how earlier versions made them.
	for name, description := range map[string]string{streamName: streamDescription, before.Blobs.streamName(): ""} {
		settings := streamInfo(t, before, name).Config
		settings.MaxBytes = -1
		settings.Description = description
		_, err := before.js.UpdateStream(ctx, settings)
		check(t, err)
	}

	cfg.EventsMB = 1
	after := open(t, cfg)
	check(t, after.Check(ctx))
	_, err := after.Blobs.Get(ctx, "a")
	check(t, err)
	events := streamInfo(t, after, streamName)
	if events.State.Msgs != 3 || events.Config.MaxBytes < int64(events.State.Bytes) {
		t.Errorf("got %+v", events)
	}
	if streamInfo(t, after, after.Blobs.streamName()).Config.MaxBytes <= 0 {
		t.Error("the bucket has no limit")
	}
}
