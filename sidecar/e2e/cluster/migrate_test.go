package cluster

import (
	"crypto/sha256"
	"io/fs"
	"log/slog"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/bus"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/service"
)

func digests(t *testing.T, dir string) map[string][sha256.Size]byte {
	sums := map[string][sha256.Size]byte{}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			content, _ := os.ReadFile(path)
			sums[path] = sha256.Sum256(content)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return sums
}

func refused(t *testing.T, result akintest.Result, cause string) {
	t.Helper()
	if result.Code == 0 || !strings.Contains(result.Stderr, cause) {
		t.Errorf("got %+v, want %q", result, cause)
	}
}

func TestAnInstallationMovesWholeAndGoesOnAsACluster(t *testing.T) {
	s := newSite(t, 1)
	pacs := testrig.StartOrthanc(t, nil)
	settings := "report_threshold = 0\n[learning]\nautomatic = false\nmin_images = 20\n" + orthancArchive(pacs.URL)
	// The webhook is down for as long as the old server runs.
	engine := akintest.StartReceiver(t)
	engine.Stop()
	settings += engine.Config("engine")
	const learnt = 40
	old := akintest.Serve(t, settings)
	for n := range learnt {
		pacs.Store(akintest.Encode(t, akintest.Phantom(n%2*3, n)))
	}
	old.Settle("main", learnt)
	old.Run("model", "train")
	old.Run("model", "use", "1")
	spooled := akintest.Phantom(0, 100)
	if err := akintest.CStore(t, old.DICOM(), "CR1", spooled); err != nil {
		t.Fatal(err)
	}
	old.Record(akintest.UID(spooled))
	old.Settle("main", learnt+1)
	front, worker := s.install(settings), s.install(settings)
	refused(t, front.Command("migrate", "--from", old.Data()), "stop it first")
	old.Stop()
	engine.Start()

	// An event waits, and an object was taken just before a crash.
	embedded, err := bus.Open(config.NATS{}, filepath.Join(old.Data(), "nats"), slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	waiting := event.Event{Archive: "other", Kind: event.Deleted, Instance: event.Instance{ArchiveID: "x"}}
	err = embedded.Publish(t.Context(), waiting)
	embedded.Close()
	if err != nil {
		t.Fatal(err)
	}
	unrecorded := akintest.Phantom(0, 101)
	testrig.WriteFile(t, old.Data(), "spool/main/0000000000000001.dcm", akintest.Encode(t, unrecorded))
	kept := testrig.WriteFile(t, old.Data(), "received/1.dcm", nil)
	refused(t, front.Command("migrate", "--from", old.Data()), "the built-in archive holds 1 files")
	_ = os.Remove(kept)

	before := digests(t, old.Data())
	if found := front.Run("doctor"); !strings.Contains(found, "pgvector 0.") {
		t.Errorf("the doctor says %s", found)
	}
	moved := akintest.RunJSON[service.Moved](front.Akin, "migrate", "--from", old.Data())
	if moved.Rows["instances"] != learnt+1 || moved.Blobs != learnt+2 || moved.Spool != 2 || moved.Events != 1 {
		t.Errorf("moved %+v", moved)
	}
	refused(t, front.Command("migrate", "--from", old.Data()), "not empty")
	refused(t, front.Command("backup", filepath.Join(t.TempDir(), "akin.tar")), "pg_dump")
	if !maps.Equal(before, digests(t, old.Data())) {
		t.Error("the source has changed")
	}

	front.process = front.Spawn("--role", "api")
	worker.process = worker.Spawn("--role", "worker")
	front.awaitReady(t)
	worker.awaitReady(t)
	engine.Await(akintest.UID(spooled), event.Tagged)
	record := front.Record(akintest.UID(unrecorded))
	if record.Annotation.Model != "site-1" || record.Held.Reason != "model_unapproved" {
		t.Errorf("got %+v, %+v", record.Annotation, record.Held)
	}
	if status := worker.Try("GET /status", nil).Status; status != http.StatusNotFound {
		t.Errorf("a worker answers the API with %d", status)
	}

	// Forgetting a patient also removes their files from NATS.
	front.Run("forget", spooled.Text(tag.PatientID), "--yes")
	blobs, blobsErr := s.bus.Blobs.Names(t.Context())
	spool, spoolErr := s.bus.Spool.Names(t.Context())
	if len(blobs) != learnt+2 || len(spool) != 1 {
		t.Errorf("%d blobs and %d pushed objects are left: %v, %v", len(blobs), len(spool), blobsErr, spoolErr)
	}
	pacs.Store(akintest.Encode(t, unrecorded))

	// The command runs outside the nodes, yet its approval takes effect on them at once.
	// An outage of the database or of NATS only delays.
	front.Run("model", "approve")
	pacs.Store(akintest.Encode(t, akintest.Phantom(0, 102)))
	front.awaitReports(t, learnt+2, 1)
	for n, outage := range []struct{ begin, end func() }{
		{begin: s.database.Stop, end: s.database.Start},
		{begin: func() { s.nats[0].Stop(os.Kill) }, end: func() { akintest.SpawnNATS(t, s.natsFiles[0]) }},
	} {
		outage.begin()
		pacs.Store(akintest.Encode(t, akintest.Phantom(0, 103+n)))
		testrig.Eventually(t, "the outage to show", func() bool {
			return front.As("", "GET /readyz", nil).Status != http.StatusOK
		})
		if akintest.CStore(t, front.dicom, "CR1", akintest.Phantom(0, 110)) == nil {
			t.Error("a push was taken that could not be kept")
		}
		outage.end()
		front.awaitReady(t)
		front.awaitReports(t, learnt+3+n, 2+n)
	}

	front.Run("model", "train")
	front.Run("model", "use", "2")
	testrig.Eventually(t, "every node to follow", func() bool {
		return front.Status().Model == "site-2" && front.Record(akintest.UID(unrecorded)).Annotation.Model == "site-2"
	})
	if n := len(pacs.Reports()); n != 3 {
		t.Errorf("the archive has %d reports", n)
	}

	// A model that a command removes stops tagging on every node.
	front.Run("forget", akintest.Phantom(0, 0).Text(tag.PatientID), "--yes")
	front.Run("model", "remove", "2")
	late := akintest.Phantom(0, 120)
	pacs.Store(akintest.Encode(t, late))
	if record := front.Record(akintest.UID(late)); record.Annotation != nil {
		t.Errorf("the removed model has tagged %+v", record.Annotation)
	}
}
