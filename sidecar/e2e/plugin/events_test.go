package plugin

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/plugin/event"
)

func stopCleanly(t *testing.T, pacs *testrig.Orthanc) {
	t.Helper()
	// Orthanc opens its port before it handles signals.
	awaitLog(t, pacs, "Orthanc has started")
	code := pacs.Stop(syscall.SIGTERM)
	if code != 0 || strings.Contains(pacs.String(), "a fault in the plugin") {
		t.Fatalf("Orthanc ended with code %d", code)
	}
}

func TestAkinReportsEachImageOnceAndForgetsADeletedOne(t *testing.T) {
	t.Parallel()
	listen := akintest.FreeAddress(t)
	section := settings{"Archive": "main", "NatsUrl": "nats://" + listen, "NatsCredentials": "pacs:secret"}
	pacs := startOrthanc(t, section, nil)
	a := akintest.Serve(t, fmt.Sprintf(`model = %q
		report_threshold = 0
		[nats]
		listen = %q
		credentials = "pacs:secret"
		[archives.main]
		kind = "dicomweb"
		url = "%s/dicom-web"
		existing = "ignore"
		write_reports = true`, akintest.PhantomModel(t), listen, pacs.URL))

	var uids, ids []string
	for n := range 4 {
		img := akintest.Phantom(n, 1)
		uids = append(uids, akintest.UID(img))
		ids = append(ids, pacs.Store(akintest.Encode(t, img)))
	}
	a.Settle("main", len(uids))
	deleteAndAwait := func(n int) {
		pacs.Do(http.MethodDelete, "/instances/"+ids[n], nil, nil)
		testrig.Eventually(t, "a 404 from Akin", func() bool {
			return a.Try("GET /instances/"+uids[n], nil).Status == http.StatusNotFound
		})
	}
	deleteAndAwait(0)
	stopCleanly(t, pacs)
	pacs.Start()
	// After the restart, the plugin no longer knows the image's UIDs.
	deleteAndAwait(1)

	if status := a.Settle("main", len(uids)-2); status.Failed+status.Skipped > 0 {
		t.Errorf("the events of Akin's own reports caused work: %+v", status)
	}
	var reported []string
	for _, file := range pacs.Reports() {
		reported = append(reported, akintest.ReportedImage(akintest.Parse(t, file)))
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(uids)), slices.Sorted(slices.Values(reported))); diff != "" {
		t.Errorf("images and reports differ:\n%s", diff)
	}
}

func TestQuickStoresThenAStopLoseNothing(t *testing.T) {
	t.Parallel()
	b := newBroker(t).start()
	events := b.read()
	pacs := startOrthanc(t, b.section(), nil)
	stored := store(t, pacs, 200)
	stopCleanly(t, pacs)
	pacs.Start()
	stored = append(stored, store(t, pacs, 200)...)
	pacs.Stop(os.Kill)
	pacs.Start()
	for _, got := range events.await(event.Stored, stored) {
		if !slices.Contains(stored, got) {
			t.Fatalf("%+v was never stored", got)
		}
	}

	deleteStudy(pacs, stored[0])
	stopCleanly(t, pacs)
	pacs.Start()
	events.await(event.Deleted, stored[:200])
}

func TestAnOutageOfNATSOnlyDelays(t *testing.T) {
	t.Parallel()
	spool := t.TempDir()
	b := newBroker(t).start()
	section := b.section()
	section["SpoolDirectory"] = spool
	events := b.read()
	pacs := startOrthanc(t, section, nil)
	doomed := store(t, pacs, 20)
	events.await(event.Stored, doomed)

	b.stop()
	stored := store(t, pacs, 20)
	deleteStudy(pacs, doomed[0])
	awaitLog(t, pacs, "Akin: events are kept and will be sent later")
	spooled := func() int {
		content, _ := os.ReadFile(filepath.Join(spool, "akin-deletions"))
		return strings.Count(string(content), "\n")
	}
	testrig.Eventually(t, "the deletions to be spooled", func() bool { return spooled() == len(doomed) })
	pacs.Stop(os.Kill)
	pacs.Start()
	stored = append(stored, store(t, pacs, 20)...)
	stopCleanly(t, pacs)
	pacs.Start()
	awaitLog(t, pacs, "connecting to "+b.url())

	events = b.start().read()
	events.await(event.Stored, stored)
	if got := events.await(event.Deleted, doomed); len(got) != len(doomed) {
		t.Errorf("%d events for %d deletions", len(got), len(doomed))
	}
	awaitLog(t, pacs, "Akin: events are being sent again")
	testrig.Eventually(t, "the spool to be emptied", func() bool { return spooled() == 0 })
}

func TestEventsWaitForTheStream(t *testing.T) {
	t.Parallel()
	b := newBroker(t).start()
	pacs := startOrthanc(t, b.section(), nil)
	stored := store(t, pacs, 3)
	awaitLog(t, pacs, "no JetStream stream takes pacs.main.instance.stored yet")
	events := b.read()
	if diff := cmp.Diff(stored, events.await(event.Stored, stored)); diff != "" {
		t.Error(diff)
	}
	pacs.Do(http.MethodDelete, "/instances/"+stored[1].ArchiveID, nil, nil)
	if diff := cmp.Diff(stored[1:2], events.await(event.Deleted, stored[1:2])); diff != "" {
		t.Errorf("a recent instance's deletion lacks its UIDs:\n%s", diff)
	}
}

func TestOlderImagesNeverLookLive(t *testing.T) {
	t.Parallel()
	b := newBroker(t).start()
	events := b.read()
	var live []event.Instance
	// Each database replaces the one before: by a longer log, then by a shorter one.
	spool := t.TempDir()
	for _, older := range []int{2, 12, 0} {
		dir := t.TempDir()
		database := settings{"StorageDirectory": dir, "IndexDirectory": dir}
		pacs := testrig.StartOrthanc(t, database)
		store(t, pacs, older)
		stopCleanly(t, pacs)

		section := b.section()
		section["SpoolDirectory"] = spool
		pacs = startOrthanc(t, section, database)
		live = append(live, store(t, pacs, 2)...)
		if diff := cmp.Diff(live, events.await(event.Stored, live)); diff != "" {
			t.Errorf("with %d older images:\n%s", older, diff)
		}
		stopCleanly(t, pacs)
	}
}

func TestResetLeavesOneRelayRunning(t *testing.T) {
	t.Parallel()
	b := newBroker(t).start()
	events := b.read()
	pacs := startOrthanc(t, b.section(), nil)
	var stored []event.Instance
	for starts := 2; starts <= 4; starts++ {
		stored = append(stored, store(t, pacs, 5)...)
		pacs.Do(http.MethodPost, "/tools/reset", nil, nil)
		testrig.Eventually(t, "Orthanc to start again", func() bool {
			return strings.Count(pacs.String(), "Orthanc has started") == starts
		})
	}
	stored = append(stored, store(t, pacs, 5)...)
	events.await(event.Stored, stored)
	deleteStudy(pacs, stored[0])
	if got := events.await(event.Deleted, stored[:5]); len(got) != 5 {
		t.Errorf("%d events for 5 deletions", len(got))
	}
	testrig.Eventually(t, "only the reader and one relay to be connected", func() bool {
		return b.server.NumClients() == 2
	})
	stopCleanly(t, pacs)
}

func TestASilentServerHoldsUpNeitherStoresNorTheStop(t *testing.T) {
	t.Parallel()
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	pacs := startOrthanc(t, settings{"Archive": "main", "NatsUrl": "nats://" + silent.Addr().String()}, nil)
	conn, err := silent.Accept()
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	deleteStudy(pacs, store(t, pacs, 5)[0])
	stopCleanly(t, pacs)
}
