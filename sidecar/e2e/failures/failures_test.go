package failures

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/internal/testrig/pacstest"
	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/internal/sitetest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// serveFolder starts Akin beside an empty folder archive, and waits until it has made first contact.
func serveFolder(t *testing.T) (a *akintest.Akin, dir string) {
	dir = t.TempDir()
	a = akintest.Serve(t, fmt.Sprintf("[archives.main]\nkind = 'folder'\npath = %q\nwrite_reports = true", dir))
	a.Await("main", "first contact", func(s api.ArchiveStatus) bool { return s.Backfill != nil && s.Backfill.Done })
	return a, dir
}

func awaitFailures(a *akintest.Akin, want int) []api.Failure {
	a.Await("main", fmt.Sprint(want, " failures"), func(s api.ArchiveStatus) bool { return s.Failed == want })
	return akintest.Call[api.Failures](a, "GET /failures", nil).Failures
}

// withoutPixels returns an object whose header can be read, and whose pixels cannot.
func withoutPixels(object dicomio.Dataset) dicomio.Dataset {
	object.Set(tag.PixelData, make([]byte, 16))
	return object
}

func TestRetryReadsAFileAgainThatLooksUnchanged(t *testing.T) {
	t.Parallel()
	a, dir := serveFolder(t)
	image := akintest.Phantom(0, 1)
	whole := akintest.Encode(t, image)

	// The archive has a link to the file. So the file can be mended, with its size and time kept, out of Akin's sight.
	elsewhere := t.TempDir()
	garbled := testrig.WriteFile(t, elsewhere, "garbled", []byte(strings.Repeat("x", len(whole))))
	mended := testrig.WriteFile(t, elsewhere, "mended", whole)
	info, err := os.Stat(garbled)
	must(t, err)
	must(t, os.Chtimes(mended, info.ModTime(), info.ModTime()))
	must(t, os.Symlink(garbled, filepath.Join(dir, "1.dcm")))
	subject := awaitFailures(a, 1)[0].Subject

	a.Run("failures", "retry", subject)
	awaitFailures(a, 1)

	must(t, os.Rename(mended, garbled))
	a.Run("failures", "retry", subject)
	status := a.Settle("main", 1)
	if status.Failed != 0 {
		t.Errorf("got %+v", status)
	}
}

func TestAStrayFileIsDismissedAndListedWithTheSkippedByReason(t *testing.T) {
	t.Parallel()
	a, dir := serveFolder(t)
	testrig.WriteFile(t, dir, "Doe.txt", []byte("Call Mr Doe."))
	for n := range 2 {
		doseSheet := akintest.Phantom(0, n)
		doseSheet.Set(tag.SeriesDescription, "Dose Report")
		testrig.WriteFile(t, dir, fmt.Sprint(n, ".dcm"), akintest.Encode(t, doseSheet))
	}
	awaitFailures(a, 1)
	a.Await("main", "the dose sheets", func(s api.ArchiveStatus) bool { return s.Skipped == 2 })

	// Without the grant names, the answer must not tell whether a file of some name exists.
	withoutNames := strings.TrimSpace(a.Run("token", "create", "operator", "--role", "admin"))
	for _, action := range []string{"dismiss", "retry"} {
		answer := a.As(withoutNames, "POST /api/v1/failures/"+action+"?subject=file+Doe.txt", nil)
		if answer.Status != http.StatusForbidden {
			t.Errorf("%s gets status %d", action, answer.Status)
		}
	}

	a.Run("failures", "dismiss", "file Doe.txt")
	a.Run("reconcile", "main")
	awaitFailures(a, 0)
	reasons := akintest.RunJSON[api.SkipReasons](a, "failures", "skipped").Reasons
	if len(reasons) != 2 || reasons[0].Count != 2 || !strings.Contains(reasons[0].Reason, "dose sheet") {
		t.Fatalf("the reasons are %+v", reasons)
	}
	for _, skip := range reasons {
		listed := akintest.RunJSON[api.Failures](a, "failures", "list", "--reason", skip.Reason).Failures
		if len(listed) != skip.Count {
			t.Errorf("for %q the list has %+v", skip.Reason, listed)
		}
	}
}

func TestAFailureNamesItsPatientWithinRightsUntilTheyAreForgotten(t *testing.T) {
	t.Parallel()
	a, dir := serveFolder(t)
	radiograph := withoutPixels(akintest.Phantom(0, 1))
	radiograph.Set(tag.PatientID, "ID-4711")
	radiograph.Set(tag.PatientName, "Okafor^Ada")
	radiograph.Set(tag.AccessionNumber, "ACC-0815")
	testrig.WriteFile(t, dir, "1.dcm", akintest.Encode(t, radiograph))
	photograph := withoutPixels(sitetest.Image{UID: "2.1", Patient: "ID-COLPO"}.Cervigram())
	testrig.WriteFile(t, dir, "2.dcm", akintest.Encode(t, photograph))
	awaitFailures(a, 2)

	expectListed := func(token string, wanted map[string]bool) {
		t.Helper()
		listed := string(a.As(token, "GET /api/v1/failures", nil).Body)
		for text, want := range wanted {
			if strings.Contains(listed, text) != want {
				t.Errorf("want %q listed: %t; the list is %s", text, want, listed)
			}
		}
	}
	expectListed(a.Token, map[string]bool{"ID-4711": true, "ACC-0815": true, "Okafor": true, "ID-COLPO": true})
	withoutGrants := strings.TrimSpace(a.Run("token", "create", "operator", "--role", "admin"))
	expectListed(withoutGrants, map[string]bool{"ID-4711": true, "ACC-0815": true, "Okafor": false, "ID-COLPO": false})
	testrig.Eventually(t, "the look in the audit log", func() bool {
		return strings.Contains(a.Run("audit-log", "--patient", "ID-4711", "--caller", "operator"), "list-failures")
	})

	a.Run("forget", "ID-4711", "--yes")
	a.Run("reconcile", "main")
	expectListed(a.Token, map[string]bool{akintest.UID(radiograph): false, "ID-COLPO": true})
	a.Stop()
	database, err := os.ReadFile(filepath.Join(a.Data(), "akin.db"))
	must(t, err)
	for _, text := range []string{"ID-4711", "ACC-0815", "Okafor"} {
		if strings.Contains(string(database), text) {
			t.Errorf("the database still has %q", text)
		}
	}
}

func TestAPushThatTheArchiveRefusesIsAFaultAtOnceAndItsReportSaysSo(t *testing.T) {
	t.Parallel()
	// dcm4chee refuses an image for a study that it has under another patient.
	archive := pacstest.Start(t, pacstest.Dcm4chee)
	earlier := akintest.Phantom(0, 1)
	archive.Store(akintest.Encode(t, earlier))
	pushed := akintest.Phantom(1, 1)
	pushed.Copy(earlier, tag.StudyInstanceUID)
	uid := akintest.UID(pushed)

	const settings = "[archives.main]\nwrite_reports = true\nforward = true\npoll_every = '0'\n%s"
	a := akintest.Serve(t, fmt.Sprintf(settings, archive.Settings()))
	must(t, akintest.CStore(t, a.DICOM(), "CR1", pushed))
	a.Await("main", "the fault", func(s api.ArchiveStatus) bool {
		return strings.Contains(s.Faults["forwarding"], "another Patient ID")
	})
	failure := awaitFailures(a, 1)[0]
	if failure.Subject != uid || failure.Object.Patient.ID != pushed.Text(tag.PatientID) {
		t.Errorf("the failure is %+v", failure)
	}
	if result := a.Command("failures", "discard", uid); result.Code == 0 {
		t.Error("the only copy of the object can be discarded")
	}

	a.Record(uid)
	a.Run("correct", uid, "1123-127-500-000")
	if waiting := a.Record(uid).Report.Waiting; waiting == nil || waiting.Reason != "image_not_in_archive" {
		t.Errorf("the report waits for %+v", waiting)
	}

	archive.Delete(akintest.UID(earlier))
	a.Run("failures", "retry", uid)
	a.Await("main", "the handover", func(s api.ArchiveStatus) bool {
		return s.Spooled == 0 && s.Failed == 0 && s.ReportsSent == 1 && len(s.Faults) == 0
	})
}
