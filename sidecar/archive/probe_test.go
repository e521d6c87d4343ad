package archive_test

import (
	"context"
	"log/slog"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/config"
)

// pingedArchive answers pings, unless it has a fault.
type pingedArchive struct {
	archive.Archive
	fault atomic.Pointer[func(context.Context) error]
	pings atomic.Int64
}

func (a *pingedArchive) Ping(ctx context.Context) error {
	a.pings.Add(1)
	if fault := a.fault.Load(); fault != nil {
		return (*fault)(ctx)
	}
	return nil
}

// startProbe probes an archive at the default interval, until the test ends.
func startProbe(t *testing.T) (*pingedArchive, *archive.Link) {
	cfg := config.Default()
	cfg.Archives = map[string]*config.Archive{"main": {Kind: config.DICOMweb, URL: "http://127.0.0.1:1"}}
	if err := cfg.Complete("."); err != nil {
		t.Fatal(err)
	}
	pacs := new(pingedArchive)
	link := archive.NewLink(pacs, cfg.Archives["main"], slog.New(slog.DiscardHandler))
	go link.Probe(t.Context())
	synctest.Wait()
	return pacs, link
}

func TestAnIdleArchiveShowsItsOutageWithinAMinute(t *testing.T) {
	const outageLength = 10 * time.Minute
	outages := map[string]struct {
		ping   func(context.Context) error
		remedy string
	}{
		"down": {
			ping:   func(context.Context) error { return syscall.ECONNREFUSED },
			remedy: "start the server",
		},
		"frozen": {
			ping: func(ctx context.Context) error {
				<-ctx.Done()
				return ctx.Err()
			},
			remedy: "if that is frozen",
		},
		"a frozen mount, which ignores the deadline": {
			ping: func(context.Context) error {
				time.Sleep(outageLength)
				return nil
			},
			remedy: "if that is frozen",
		},
	}
	for name, outage := range outages {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				pacs, link := startProbe(t)
				pacs.fault.Store(&outage.ping)
				time.Sleep(time.Minute)
				if fault := link.Monitor.Faults()["connection"]; !strings.Contains(fault, outage.remedy) {
					t.Errorf("after a minute the fault is %q", fault)
				}
				pacs.fault.Store(nil)
				time.Sleep(outageLength)
				if faults := link.Monitor.Faults(); len(faults) > 0 {
					t.Errorf("after the outage the faults are %v", faults)
				}
			})
		})
	}
}

func TestAnArchiveThatAnswersRequestsIsNotPinged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pacs, link := startProbe(t)
		before := pacs.pings.Load()
		for range 60 {
			if err := link.Request(t.Context(), func() error { return nil }); err != nil {
				t.Fatal(err)
			}
			time.Sleep(5 * time.Second)
		}
		if pings := pacs.pings.Load() - before; pings > 0 {
			t.Errorf("it got %d pings", pings)
		}
	})
}
