package feeds

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

func serve(t *testing.T, kind, url string) *akintest.Akin {
	t.Helper()
	const settings = "model = %q\nreport_threshold = 0\n[archives.main]\nkind = %q\nurl = %q\nwrite_reports = true\n"
	return akintest.Serve(t, fmt.Sprintf(settings, akintest.PhantomModel(t), kind, url))
}

// image is a radiograph in Orthanc, with its SOP Instance UID and Orthanc's ID.
type image struct{ uid, id string }

func store(t *testing.T, pacs *testrig.Orthanc, count int) (images []image) {
	t.Helper()
	for n := range count {
		ds := akintest.Phantom(n%3, n)
		images = append(images, image{uid: akintest.UID(ds), id: pacs.Store(akintest.Encode(t, ds))})
	}
	return images
}

func awaitReports(a *akintest.Akin, count int) {
	a.Await("main", fmt.Sprint(count, " reports"), func(s api.ArchiveStatus) bool { return s.ReportsSent == count })
}

func TestADeletionIsNoticedWithoutThePlugin(t *testing.T) {
	t.Parallel()
	pacs := testrig.StartOrthanc(t, nil)
	a := serve(t, "orthanc", pacs.URL)
	images := store(t, pacs, 3)
	awaitReports(a, 3)

	pacs.Do(http.MethodDelete, "/instances/"+images[1].id, nil, nil)
	a.Settle("main", 2)
	a.Record(images[0].uid)
	a.Record(images[2].uid)
}

func TestAnEmptiedOrthancIsDoubted(t *testing.T) {
	t.Parallel()
	pacs := testrig.StartOrthanc(t, nil)
	a := serve(t, "orthanc", pacs.URL)
	images := store(t, pacs, 3)
	awaitReports(a, 3)

	for _, deleted := range images {
		pacs.Do(http.MethodDelete, "/instances/"+deleted.id, nil, nil)
	}
	status := a.Await("main", "the doubt", func(s api.ArchiveStatus) bool {
		return strings.Contains(fmt.Sprint(s.Faults), "--trust-deletions")
	})
	if status.Images != 3 {
		t.Errorf("%d images are left", status.Images)
	}
}

func TestOpeningAsksTheArchiveAndWorksThroughAnOutage(t *testing.T) {
	t.Parallel()
	pacs := testrig.StartOrthanc(t, nil)
	images := store(t, pacs, 2)
	// An archive of this kind has no other way to tell of a deletion before the next reconciliation.
	a := serve(t, "dicomweb", pacs.URL+"/dicom-web")
	a.Run("backfill", "main")
	a.Settle("main", 2)

	pacs.Do(http.MethodDelete, "/instances/"+images[0].id, nil, nil)
	testrig.Eventually(t, "a 404", func() bool {
		return a.Try("GET /instances/"+images[0].uid, nil).Status == http.StatusNotFound
	})
	a.Record(images[1].uid)

	pacs.Stop(syscall.SIGKILL)
	a.Record(images[0].uid)
}

func TestImagesAfterARestoreGetTheirReports(t *testing.T) {
	t.Parallel()
	for name, passesOldCursor := range map[string]bool{"behind the cursor": false, "past the cursor": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			backup := t.TempDir()
			pacs := testrig.StartOrthanc(t, map[string]any{"StorageDirectory": dir, "IndexDirectory": dir})
			store(t, pacs, 2) // These are older than Akin, and must never get a report.
			pacs.Stop(syscall.SIGTERM)
			if err := os.CopyFS(backup, os.DirFS(dir)); err != nil {
				t.Fatal(err)
			}
			pacs.Start()
			a := serve(t, "orthanc", pacs.URL)
			a.Settle("main", 2)
			store(t, pacs, 3)
			awaitReports(a, 3)

			a.Stop()
			pacs.Stop(syscall.SIGTERM)
			if err := os.RemoveAll(dir); err != nil {
				t.Fatal(err)
			}
			if err := os.CopyFS(dir, os.DirFS(backup)); err != nil {
				t.Fatal(err)
			}
			time.Sleep(time.Second) // Orthanc dates its changes to the second.
			pacs.Start()
			count := 1
			if passesOldCursor {
				count = 8
			}
			store(t, pacs, count)
			a.Start()

			awaitReports(a, 3+count)
			// The three images that the restore lost leave the catalogue.
			a.Settle("main", 2+count)
			if reports := len(pacs.Reports()); reports != count {
				t.Errorf("Orthanc has %d reports for %d new images", reports, count)
			}
		})
	}
}
