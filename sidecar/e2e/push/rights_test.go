package push

import (
	"bytes"
	"fmt"
	"net/http"
	"path/filepath"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/ingest/intake"
)

// rejectionNote returns a note that rejects an image for patient safety.
func rejectionNote(image dicomio.Dataset) dicomio.Dataset {
	var note, title, study, series, instance dicomio.Dataset
	note.Copy(image, tag.PatientID, tag.StudyInstanceUID)
	note.Set(tag.SOPClassUID, intake.KeyObjectSelection)
	note.Set(tag.SOPInstanceUID, dicomio.NewUID())
	note.Set(tag.SeriesInstanceUID, dicomio.NewUID())
	note.Set(tag.Modality, "KO")
	title.Set(tag.CodeValue, "113037")
	title.Set(tag.CodingSchemeDesignator, "DCM")
	note.Set(tag.ConceptNameCodeSequence, title)
	instance.Set(tag.ReferencedSOPInstanceUID, akintest.UID(image))
	series.Set(tag.ReferencedSOPSequence, instance)
	study.Set(tag.ReferencedSeriesSequence, series)
	note.Set(tag.CurrentRequestedProcedureEvidenceSequence, study)
	return note
}

func TestRejectionNoteCountsOnceTheArchiveHoldsItAndForItsOwnPatient(t *testing.T) {
	a, pacs := besideOrthanc(t, false)
	image, late, lateRejected := akintest.Phantom(0, 1), akintest.Phantom(1, 2), akintest.Phantom(2, 3)
	pacs.Store(akintest.Encode(t, image))
	a.Settle("main", 1)

	for _, named := range []dicomio.Dataset{image, late} {
		strangers := rejectionNote(named)
		strangers.Set(tag.PatientID, "stranger")
		strangers.Set(tag.StudyInstanceUID, dicomio.NewUID())
		pacs.Store(akintest.Encode(t, strangers))
	}
	pacs.Store(akintest.Encode(t, rejectionNote(lateRejected)))
	a.Await("main", "the notes", func(s api.ArchiveStatus) bool { return s.Skipped == 3 })
	pacs.Store(akintest.Encode(t, late))
	pacs.Store(akintest.Encode(t, lateRejected))

	// The last push shows by its record that the note before it has had its turn.
	note := rejectionNote(image)
	push(t, a, a.Token, note, akintest.Phantom(3, 4))
	a.Await("main", "the images", func(s api.ArchiveStatus) bool {
		return s.Images == 3 && s.Skipped == 4 && s.Waiting == 0 && s.Spooled == 2
	})
	a.Record(akintest.UID(image))
	a.Record(akintest.UID(late))

	pacs.Store(akintest.Encode(t, note))
	a.Await("main", "the rejection", func(s api.ArchiveStatus) bool { return s.Images == 2 && s.Spooled == 1 })
}

func TestSenderWithoutTheGrantCannotReplaceRejectOrMarkACervigram(t *testing.T) {
	for _, setup := range []string{"orthanc", "forwarded", "built-in"} {
		t.Run(setup, func(t *testing.T) {
			photograph, marking := akintest.Cervigram(1)
			var a *akintest.Akin
			var pacs *testrig.Orthanc
			archive := "main"
			if setup == "built-in" {
				a, archive = akintest.Serve(t, ""), "received"
			} else {
				a, pacs = besideOrthanc(t, setup == "forwarded")
			}
			annotator := newToken(a, "annotator")

			// A colposcope needs no grant to send a new photograph.
			push(t, a, annotator, photograph)
			if setup == "orthanc" {
				pacs.Store(akintest.Encode(t, photograph))
			}
			a.Settle(archive, 1)
			awaitSpool(t, a, 0)
			before := thumbnail(a, photograph)

			// The answer is the same whether or not the cervigram exists.
			unknown, _ := akintest.Cervigram(2)
			for _, target := range []dicomio.Dataset{photograph, unknown} {
				note := akintest.Encode(t, rejectionNote(target))
				drawing := akintest.MarkingReport(t, target, "Intruder", marking, nil)
				answer := stow(a, annotator, "", note, drawing)
				const notAuthorized = "[292]"
				if answer.Status != http.StatusConflict || bytes.Count(answer.Body, []byte(notAuthorized)) != 2 {
					t.Errorf("got %d %s", answer.Status, answer.Body)
				}
			}

			raw := photograph
			raw.Set(tag.PresentationIntentType, "FOR PROCESSING")
			raw.Set(tag.PixelData, make([]byte, len(raw.Bytes(tag.PixelData))))
			push(t, a, annotator, raw, disguised(unknown, photograph), disguised(akintest.Phantom(0, 1), photograph))
			awaitClashes(a, archive, 3)
			if !bytes.Equal(thumbnail(a, photograph), before) {
				t.Error("the cervigram has been replaced")
			}
		})
	}
}

func TestSenderWithoutTheGrantReplacesAndRejectsRadiographsInTheBuiltInArchive(t *testing.T) {
	a := akintest.Serve(t, "")
	annotator := newToken(a, "annotator")
	image := akintest.Phantom(0, 1)
	push(t, a, annotator, image)
	a.Settle("received", 1)
	awaitSpool(t, a, 0)

	image.Set(tag.PatientID, "corrected")
	push(t, a, annotator, image)
	testrig.Eventually(t, "the replacement", func() bool {
		return a.Record(akintest.UID(image)).Patient.ID == "corrected"
	})
	push(t, a, annotator, rejectionNote(image))
	a.Settle("received", 0)
	awaitSpool(t, a, 0)
}

func TestReportsAboutCervigramsAreCountedOnlyWithTheGrant(t *testing.T) {
	dir := t.TempDir()
	a := akintest.Serve(t, fmt.Sprintf(`model = '%s'
		report_threshold = 0
		[archives.main]
		kind = 'folder'
		path = '%s'
		write_reports = true
		forward = true`, akintest.PhantomModel(t), dir))
	sent, marking := akintest.Cervigram(1)
	refused, _ := akintest.Cervigram(2)
	push(t, a, a.Token, akintest.Phantom(0, 1), sent, refused)
	a.Settle("main", 3)

	// A file stands where the folder for one study's reports would be.
	testrig.WriteFile(t, dir, filepath.Join("akin-reports", refused.Text(tag.StudyInstanceUID)), nil)
	for _, photograph := range []dicomio.Dataset{sent, refused} {
		route := "POST /instances/" + akintest.UID(photograph) + "/markings?author=Dr"
		akintest.Call[api.Record](a, route, akintest.JSON(t, marking))
	}
	a.Await("main", "the reports", func(s api.ArchiveStatus) bool { return s.ReportsSent == 2 && s.ReportsDue == 1 })

	admin := newToken(a, "admin")
	status := akintest.Decode[api.Status](t, a.As(admin, "GET "+api.Prefix+"/status", nil).Body).Archives[0]
	if status.ReportsSent != 1 || status.ReportsDue != 0 {
		t.Errorf("got %+v", status)
	}
	// The operator's alerts rest on the totals, which have everything.
	const line = `akin_reports_pending{archive="main"} 1`
	if !bytes.Contains(a.As("", "GET /metrics", nil).Body, []byte(line)) {
		t.Errorf("the metrics lack %s", line)
	}
}
