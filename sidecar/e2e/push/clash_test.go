package push

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

// besideOrthanc serves Akin with an Orthanc that takes reports, and that lets an object replace another.
func besideOrthanc(t *testing.T, forward bool) (*akintest.Akin, *testrig.Orthanc) {
	pacs := testrig.StartOrthanc(t, map[string]any{"OverwriteInstances": true})
	a := akintest.Serve(t, fmt.Sprintf(`model = '%s'
		report_threshold = 0
		[archives.main]
		kind = 'orthanc'
		url = '%s'
		write_reports = true
		forward = %t`, akintest.PhantomModel(t), pacs.URL, forward))
	a.Settle("main", 0)
	return a, pacs
}

func push(t *testing.T, a *akintest.Akin, token string, objects ...dicomio.Dataset) {
	t.Helper()
	var files [][]byte
	for _, object := range objects {
		files = append(files, akintest.Encode(t, object))
	}
	if answer := stow(a, token, "", files...); answer.Status != http.StatusOK {
		t.Fatalf("%d %s", answer.Status, answer.Body)
	}
}

// disguised returns an object with the patient and the UIDs of another.
func disguised(object, as dicomio.Dataset) dicomio.Dataset {
	object.Copy(as, tag.PatientID, tag.StudyInstanceUID, tag.SeriesInstanceUID, tag.SOPInstanceUID)
	return object
}

// awaitClashes waits until there are so many failures and nothing else is left to do, and returns them.
func awaitClashes(a *akintest.Akin, archive string, want int) []api.Failure {
	a.Await(archive, "the handover", func(s api.ArchiveStatus) bool {
		return s.Failed == want && s.Spooled == 0 && s.Waiting == 0 && s.ReportsDue == 0
	})
	return akintest.Call[api.Failures](a, "GET /failures", nil).Failures
}

func expectKept(t *testing.T, a *akintest.Akin, clash api.Failure, object dicomio.Dataset) {
	t.Helper()
	name := regexp.MustCompile(`spool/\S+`).FindString(clash.Cause)
	kept, err := os.ReadFile(filepath.Join(a.Data(), name))
	if clash.Stage != "push" || clash.Subject != akintest.UID(object) || !bytes.Equal(kept, akintest.Encode(t, object)) {
		t.Errorf("the object of %+v is not kept: %v", clash, err)
	}
}

func thumbnail(a *akintest.Akin, image dicomio.Dataset) []byte {
	return a.As(a.Token, "GET "+a.Record(akintest.UID(image)).Thumbnail, nil).Body
}

func TestArchivesPixelsCountAndAClashIsKept(t *testing.T) {
	for _, forward := range []bool{false, true} {
		t.Run(fmt.Sprint("forward=", forward), func(t *testing.T) {
			a, pacs := besideOrthanc(t, forward)
			chest := akintest.Phantom(0, 1)
			id := pacs.Store(akintest.Encode(t, chest))
			a.Settle("main", 1)
			before := thumbnail(a, chest)

			other := disguised(akintest.Phantom(1, 2), chest)
			push(t, a, a.Token, other)
			expectKept(t, a, awaitClashes(a, "main", 1)[0], other)
			// Nor does it help to name another study, in which the archive lacks the UID.
			elsewhere := akintest.Phantom(2, 3)
			elsewhere.Copy(chest, tag.SOPInstanceUID)
			push(t, a, a.Token, elsewhere)
			expectKept(t, a, awaitClashes(a, "main", 2)[0], elsewhere)

			held := pacs.Do(http.MethodGet, "/instances/"+id+"/file", nil, nil)
			if !bytes.Equal(held, akintest.Encode(t, chest)) || !bytes.Equal(thumbnail(a, chest), before) {
				t.Error("a pushed object has taken the place of the archive's")
			}
			if reports := len(pacs.Reports()); reports != 1 {
				t.Errorf("there are %d reports", reports)
			}

			// The reports about the archive's image do not wait for the clashes.
			a.Run("correct", akintest.UID(chest), "1113-120-500-000")
			a.Await("main", "the correction's report", func(s api.ArchiveStatus) bool { return s.ReportsSent == 2 })

			// The archive catches up with one, and the operator discards the other.
			pacs.Store(akintest.Encode(t, other))
			expectKept(t, a, awaitClashes(a, "main", 1)[0], elsewhere)
			a.Run("failures", "discard", akintest.UID(chest))
			awaitClashes(a, "main", 0)
			awaitSpool(t, a, 0)
		})
	}
}

func TestImageIndexedFromTheSpoolGivesWayToTheArchivesUnreported(t *testing.T) {
	pacs := testrig.StartOrthanc(t, nil)
	chest := akintest.Phantom(0, 1)
	pacs.Store(akintest.Encode(t, chest))
	// Without events, Akin knows nothing of the chest.
	a := akintest.Serve(t, fmt.Sprintf(`model = '%s'
		report_threshold = 0
		[archives.main]
		kind = 'dicomweb'
		url = '%s/dicom-web'
		write_reports = true`, akintest.PhantomModel(t), pacs.URL))
	other := disguised(akintest.Phantom(1, 2), chest)
	other.Set(tag.PatientID, "another")
	push(t, a, a.Token, other)
	expectKept(t, a, awaitClashes(a, "main", 1)[0], other)

	patient := chest.Text(tag.PatientID)
	reports := pacs.Reports()
	if len(reports) != 1 || akintest.Parse(t, reports[0]).Text(tag.PatientID) != patient {
		t.Errorf("there are %d reports, or one is of the wrong patient", len(reports))
	}
	if got := a.Record(akintest.UID(chest)).Patient.ID; got != patient {
		t.Errorf("the catalogue has the image of %s", got)
	}
}

func TestObjectThatTheArchiveHasCompressedIsNoClash(t *testing.T) {
	const jpegLossless = "1.2.840.10008.1.2.4.70"
	pacs := testrig.StartOrthanc(t, map[string]any{"IngestTranscoding": jpegLossless})
	a := akintest.Serve(t, fmt.Sprintf("[archives.main]\nkind = 'orthanc'\nurl = '%s'", pacs.URL))
	image := akintest.Phantom(0, 1)
	push(t, a, a.Token, image)
	a.Settle("main", 1)
	pacs.Store(akintest.Encode(t, image))
	awaitSpool(t, a, 0)
}

func TestSecondPushUnderOneUIDDoesNotDiscardTheFirst(t *testing.T) {
	for _, forward := range []bool{false, true} {
		t.Run(fmt.Sprint("forward=", forward), func(t *testing.T) {
			a, pacs := besideOrthanc(t, forward)
			first := akintest.Phantom(0, 1)
			second := disguised(akintest.Phantom(1, 2), first)
			push(t, a, a.Token, first, second)
			if !forward {
				a.Await("main", "both to wait", func(s api.ArchiveStatus) bool { return s.Spooled == 2 && s.Images == 1 })
				pacs.Store(akintest.Encode(t, first))
			}
			expectKept(t, a, awaitClashes(a, "main", 1)[0], second)
			awaitSpool(t, a, 1)
			if reports := len(pacs.Reports()); reports != 1 {
				t.Errorf("there are %d reports", reports)
			}
		})
	}
}

func newToken(a *akintest.Akin, role string) string {
	return strings.TrimSpace(a.Run("token", "create", role, "--role", role))
}
