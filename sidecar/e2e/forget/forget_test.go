package forget

import (
	"bytes"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

const (
	patientID   = "ID-4711"
	patientName = "Forgetme^Not"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// patientsImage returns a radiograph of the patient whom the tests forget.
func patientsImage(seed int) dicomio.Dataset {
	img := akintest.Phantom(0, seed)
	img.Set(tag.PatientID, patientID)
	img.Set(tag.PatientName, patientName)
	return img
}

func orthancArchive(url string) string {
	return fmt.Sprintf("[archives.main]\nkind = 'orthanc'\nurl = %q\n", url)
}

func isIndexed(a *akintest.Akin, img dicomio.Dataset) bool {
	return a.Try("GET /instances/"+akintest.UID(img), nil).Status == http.StatusOK
}

// filesNamingPatient returns the files in the data folder that have the patient's name or ID.
func filesNamingPatient(t *testing.T, a *akintest.Akin) (found []string) {
	must(t, filepath.WalkDir(a.Data(), func(path string, _ fs.DirEntry, _ error) error {
		// A folder has no content, and the server may delete a file during the walk.
		content, _ := os.ReadFile(path)
		if bytes.Contains(content, []byte(patientName)) || bytes.Contains(content, []byte(patientID)) {
			found = append(found, path)
		}
		return nil
	}))
	return found
}

func expectFailure(t *testing.T, result akintest.Result, message string) {
	t.Helper()
	if result.Code != 1 || !strings.Contains(result.Stderr, message) {
		t.Errorf("got %+v, want a failure with %q", result, message)
	}
}

func TestACallThatWouldMissThePatientFailsAndNamesTheRightOne(t *testing.T) {
	t.Parallel()
	pacs := testrig.StartOrthanc(t, nil)
	a := akintest.Serve(t, orthancArchive(pacs.URL))
	img := patientsImage(1)
	pacs.Store(akintest.Encode(t, img))
	a.Settle("main", 1)

	for _, args := range [][]string{
		{patientID, "--issuer", "Main"},
		{patientID, "--issuer", "elsewhere"},
		{patientID, "--issuer", "imported"},
		{"--study", img.Text(tag.StudyInstanceUID)},
	} {
		result := a.Command(append([]string{"forget", "--yes", "--format", "json"}, args...)...)
		expectFailure(t, result, "`akin forget ID-4711 --issuer main`")
		if result.Stdout != "" && akintest.Decode[api.Erasure](t, result.Stdout).Erased {
			t.Errorf("%q says that it has erased", args)
		}
	}
	if !isIndexed(a, img) {
		t.Error("a failed call has erased the image")
	}

	unknown := akintest.RunJSON[api.Erasure](a, "forget", "nobody", "--issuer", "main", "--yes")
	if unknown.Erased || !unknown.KeptOut {
		t.Errorf("for an unknown patient: %+v", unknown)
	}
	erased := akintest.RunJSON[api.Erasure](a, "forget", patientID, "--issuer", "main", "--yes")
	if !erased.Erased || isIndexed(a, img) {
		t.Errorf("for the right call: %+v", erased)
	}
	a.Run("forget", patientID, "--issuer", "main", "--yes")
}

func TestForgettingAStudyTakesItsDrawings(t *testing.T) {
	t.Parallel()
	pacs := testrig.StartOrthanc(t, nil)
	a := akintest.Serve(t, orthancArchive(pacs.URL))
	db, err := store.Open(t.Context(), filepath.Join(a.Data(), store.FileName))
	must(t, err)
	defer db.Close()
	countDrawings := func() int {
		drawings, err := db.Drawings(t.Context(), record.DrawingSelection{Archive: "main"})
		must(t, err)
		return len(drawings)
	}

	// One drawing is on an image that Akin has, and the other waits for an image of the same study.
	photograph, marking := akintest.Cervigram(1)
	photograph.Set(tag.PatientID, "")
	absent, _ := akintest.Cervigram(2)
	absent.Copy(photograph, tag.PatientID, tag.StudyInstanceUID)
	pacs.Store(akintest.Encode(t, photograph))
	pacs.Store(akintest.MarkingReport(t, photograph, "Okafor", marking, nil))
	pacs.Store(akintest.MarkingReport(t, absent, "Okafor", marking, nil))
	a.Settle("main", 1)
	testrig.Eventually(t, "the drawings", func() bool { return countDrawings() == 2 })

	a.Run("forget", "--study", photograph.Text(tag.StudyInstanceUID), "--yes")
	if n := countDrawings(); n != 0 {
		t.Errorf("%d drawings remain", n)
	}
	a.Run("backfill", "main")
	if n := countDrawings(); n != 0 {
		t.Errorf("%d drawings are back", n)
	}
}

func TestAForgottenImageStaysOutWithAnIssuerAdded(t *testing.T) {
	t.Parallel()
	pacs := testrig.StartOrthanc(t, map[string]any{"OverwriteInstances": true})
	a := akintest.Serve(t, orthancArchive(pacs.URL))
	img := patientsImage(1)
	pacs.Store(akintest.Encode(t, img))
	a.Settle("main", 1)
	a.Run("forget", patientID, "--yes")

	img.Set(tag.IssuerOfPatientID, "HOSPITAL")
	pacs.Store(akintest.Encode(t, img))
	a.Await("main", "the image to be skipped", func(s api.ArchiveStatus) bool { return s.Skipped == 1 })
	if akintest.CStore(t, a.DICOM(), "CR1", img) == nil {
		t.Error("the image was taken by C-STORE")
	}
	if log := a.Run("audit-log", "--format", "json"); isIndexed(a, img) || strings.Contains(log, patientID) {
		t.Errorf("the patient is back; the audit log is\n%s", log)
	}
}

func TestAForgottenPatientsPushIsForwardedOrRefusedButNotKept(t *testing.T) {
	for _, forward := range []bool{false, true} {
		t.Run(fmt.Sprint("forward=", forward), func(t *testing.T) {
			t.Parallel()
			pacs := testrig.StartOrthanc(t, nil)
			a := akintest.Serve(t, orthancArchive(pacs.URL)+fmt.Sprint("forward = ", forward))
			a.Run("forget", patientID, "--issuer", "main", "--yes")

			img := patientsImage(1)
			err := akintest.CStore(t, a.DICOM(), "CR1", img)
			if acknowledged := err == nil; acknowledged != forward {
				t.Fatalf("C-STORE: %v", err)
			}
			testrig.Eventually(t, "the spool to be empty", func() bool { return filesNamingPatient(t, a) == nil })
			var held []string
			pacs.Do(http.MethodGet, "/instances", nil, &held)
			if delivered := len(held) == 1; delivered != forward || isIndexed(a, img) {
				t.Errorf("the archive holds %q", held)
			}
		})
	}
}

func TestTaggingStopsWhenTooFewImagesRemainForASuccessor(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for n := range 29 {
		img := akintest.Phantom(n%3, n)
		testrig.WriteFile(t, dir, akintest.UID(img), akintest.Encode(t, img))
	}
	testrig.WriteFile(t, dir, "patient", akintest.Encode(t, patientsImage(100)))
	a := akintest.Serve(t, fmt.Sprintf("[learning]\nmin_images = 30\n[archives.main]\nkind = 'folder'\npath = %q", dir))
	testrig.Eventually(t, "a model", func() bool { return a.Status().Model != "" })

	a.Run("forget", patientID, "--yes")
	testrig.Eventually(t, "the status to say why tagging has stopped", func() bool {
		return strings.Contains(a.Status().Tagging, "forgotten patient was removed, and only 29 of 29")
	})
	if files, _ := os.ReadDir(filepath.Join(a.Data(), record.ModelFolder)); len(files) != 0 {
		t.Errorf("the model files %v remain", files)
	}
}
