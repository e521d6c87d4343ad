package archive_test

import (
	"context"
	"log/slog"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/config"
)

func refuseConnection(context.Context) error { return syscall.ECONNREFUSED }

// linkToDownArchive returns a link that is not probed, as on a node that does not lead the archive.
func linkToDownArchive() (*pingedArchive, *archive.Link) {
	pacs := new(pingedArchive)
	pacs.fault.Store(new(refuseConnection))
	return pacs, archive.NewLink(pacs, &config.Archive{Kind: config.DICOMweb}, slog.New(slog.DiscardHandler))
}

// giveUpARequest makes a request of an archive that is down, and cancels it after a minute.
func giveUpARequest(t *testing.T, link *archive.Link) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	if link.Request(ctx, func() error { return refuseConnection(ctx) }) == nil {
		t.Error("the request has succeeded")
	}
}

func TestARequestThatIsGivenUpLeavesAFaultOnlyWhereAProbeWillEndIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, link := linkToDownArchive()
		giveUpARequest(t, link)
		if faults := link.Monitor.Faults(); len(faults) > 0 {
			t.Errorf("without a probe the faults are %v", faults)
		}

		pacs, link := startProbe(t)
		pacs.fault.Store(new(refuseConnection))
		giveUpARequest(t, link)
		if len(link.Monitor.Faults()) == 0 {
			t.Error("with a probe there is no fault")
		}
	})
}

func TestTheWaitForAnOutageToEndHoldsUpNoOtherPacedRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pacs, link := linkToDownArchive()
		time.AfterFunc(time.Hour, func() { pacs.fault.Store(nil) })
		request := func() (size int, err error) { return 0, pacs.Ping(t.Context()) }
		if err := link.RequestAtPace(t.Context(), request); err != nil {
			t.Fatal(err)
		}

		// The clock is the test's own, so it moves only if the next request has to rest.
		start := time.Now()
		if err := link.RequestAtPace(t.Context(), request); err != nil || time.Since(start) > 0 {
			t.Errorf("the next request took %v, %v", time.Since(start), err)
		}
	})
}
