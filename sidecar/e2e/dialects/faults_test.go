package dialects

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/internal/testrig/pacstest"
	"example.com/akin/sidecar/api"
)

func TestAReportThatDcm4cheeWillNeverTakeIsAFaultAndThenAFailure(t *testing.T) {
	t.Parallel()
	archive := pacstest.Start(t, pacstest.Dcm4chee)
	image := akintest.Phantom(0, 1)
	archive.Store(akintest.Encode(t, image))
	archive.Refile(image.Text(tag.StudyInstanceUID), "another")

	const settings = "model = %q\nreport_threshold = 0\n" +
		"[archives.main]\nwrite_reports = true\nexisting = 'report'\npoll_every = '0'\n%s"
	a := akintest.Serve(t, fmt.Sprintf(settings, akintest.PhantomModel(t), archive.StartDIMSE()))
	a.Await("main", "the fault", func(s api.ArchiveStatus) bool { return strings.Contains(s.Faults["reports"], "A778") })
	a.Await("main", "the failure", func(s api.ArchiveStatus) bool {
		return s.Failed == 1 && s.ReportsDue == 0 && len(s.Faults) == 0
	})
	if failures := a.Run("failures", "list"); !strings.Contains(failures, "another Patient ID") {
		t.Errorf("the failures are:\n%s", failures)
	}
}

func TestAnImageComesBackWhenDcm4cheeRevokesItsRejection(t *testing.T) {
	t.Parallel()
	for name, pollEvery := range map[string]string{"by polling": "100ms", "by reconciliation": "0"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			archive := pacstest.Start(t, pacstest.Dcm4chee)
			a := akintest.Serve(t, fmt.Sprintf("[archives.main]\npoll_every = %q\n%s", pollEvery, archive.Settings()))
			expect := func(images, notes int) {
				t.Helper()
				if pollEvery == "0" {
					a.Run("reconcile", "main")
				}
				a.Await("main", fmt.Sprint(images, " images"), func(s api.ArchiveStatus) bool {
					return s.Images == images && s.Skipped == notes && (s.Backfill == nil || s.Backfill.Done)
				})
			}
			image := akintest.Phantom(0, 1)
			archive.Store(akintest.Encode(t, image))
			expect(1, 0)
			for round := range 2 {
				archive.Store(akintest.Encode(t, pacstest.RejectionNote(image, "0900")))
				expect(0, round+1)
				archive.Store(akintest.Encode(t, pacstest.RevocationNote(image, "0900")))
				expect(1, round+1)
			}
		})
	}
}

func TestTheDoctorFindsAnArchiveThatAnswersButCannotBeListed(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("includefield") {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		w.WriteHeader(http.StatusNoContent)
	}))
	defer server.Close()
	a := akintest.Install(t, fmt.Sprintf("[archives.main]\nkind = 'dicomweb'\nurl = %q", server.URL))
	result := a.Command("doctor")
	if result.Code != 1 || !strings.Contains(result.Stdout, "refuses even a query for the studies of one day") {
		t.Errorf("the doctor says %+v", result)
	}
}
