package feeds

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

// withholdingImages returns the address of a proxy for Orthanc. While withheld is set, it refuses DICOMweb.
func withholdingImages(t *testing.T, pacs *testrig.Orthanc, withheld *atomic.Bool) string {
	target, err := url.Parse(pacs.URL)
	if err != nil {
		t.Fatal(err)
	}
	forward := httputil.NewSingleHostReverseProxy(target)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if withheld.Load() && strings.HasPrefix(r.URL.Path, "/dicom-web") {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		forward.ServeHTTP(w, r)
	}))
	t.Cleanup(proxy.Close)
	return proxy.URL
}

func TestARestoreHandlesTheEventsThatWaitedAtTheBackup(t *testing.T) {
	t.Parallel()
	pacs := testrig.StartOrthanc(t, map[string]any{"OverwriteInstances": true})
	var withheld atomic.Bool
	a := serve(t, "orthanc", withholdingImages(t, pacs, &withheld))
	first := akintest.Phantom(0, 1)
	pacs.Store(akintest.Encode(t, first))
	awaitReports(a, 1)
	a.Settle("main", 1)

	withheld.Store(true)
	replacement := akintest.Phantom(2, 2)
	replacement.Copy(
		first,
		tag.PatientID,
		tag.PatientName,
		tag.StudyInstanceUID,
		tag.SeriesInstanceUID,
		tag.SOPInstanceUID,
	)
	pacs.Store(akintest.Encode(t, replacement))
	store(t, pacs, 1)
	a.Await("main", "both events to wait", func(s api.ArchiveStatus) bool { return s.Waiting >= 2 })

	a.Stop()
	backup := filepath.Join(t.TempDir(), "backup.tar")
	a.Run("backup", backup)
	if err := os.Rename(a.Data(), a.Data()+".old"); err != nil {
		t.Fatal(err)
	}
	a.Run("restore", backup, "--ledger", filepath.Join(a.Data()+".old", "ledger"))
	withheld.Store(false)
	a.Start()

	// One report supersedes that of the first picture, and one is about the new image.
	awaitReports(a, 3)
	if got, want := a.Record(
		akintest.UID(first),
	).Header.BodyPartExamined, replacement.Text(
		tag.BodyPartExamined,
	); got != want {
		t.Errorf("the record has the body part %s, and the archive %s", got, want)
	}
}
