package record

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
	"example.com/akin/sidecar/api"
)

func TestWorkIsHiddenWhileItsImageIsDeletedAndReturnsWithIt(t *testing.T) {
	t.Parallel()
	h := open(t, "")
	photograph, marking := akintest.Cervigram(1)
	uid := h.store(photograph)
	h.examine(uid, marking)
	h.expectStanding(uid, theMarking)

	h.delete(uid)
	h.Run("reconcile", "main")
	h.expectHidden(uid)

	h.store(photograph)
	h.expectWork(uid, allWork)
	h.Settle("main", 1)
	h.expectStanding(uid, theMarking)
}

func TestWorkOutlastsAnEmptyOrthancInPlaceOfTheRealOne(t *testing.T) {
	t.Parallel()
	h := open(t, "")
	var uids []string
	for seed := range 3 {
		photograph, marking := akintest.Cervigram(seed)
		uid := h.store(photograph)
		h.examine(uid, marking)
		uids = append(uids, uid)
	}
	h.Settle("main", len(uids))
	original := h.pacs
	switchTo := func(pacs *testrig.Orthanc) {
		h.Stop()
		h.pacs = pacs
		h.Configure(archiveAt("orthanc", pacs.URL))
		h.Start()
	}

	// With one image in it, the archive does not deny everything, and so it is believed.
	switchTo(testrig.StartOrthanc(t, nil))
	h.pacs.Store(akintest.Encode(t, akintest.Phantom(chest, 1)))
	h.Run("backfill", "main")
	h.Run("reconcile", "main")
	h.expectHidden(uids[0])
	h.expectReports(0)

	switchTo(original)
	h.Run("reconcile", "main", "--trust-deletions")
	for _, uid := range uids {
		h.expectWork(uid, allWork)
		h.expectStanding(uid, theMarking)
	}
	h.Settle("main", len(uids))
	h.expectReports(len(uids))
}

func TestWorkFollowsAPatientWhomOrthancModifies(t *testing.T) {
	t.Parallel()
	for _, keepSource := range []bool{true, false} {
		t.Run(fmt.Sprint("KeepSource ", keepSource), func(t *testing.T) {
			t.Parallel()
			h := open(t, reportEveryTag(t))
			photograph, marking := akintest.Cervigram(1)
			radiograph := akintest.Phantom(knee, 1)
			radiograph.Copy(photograph, tag.PatientID)
			h.examine(h.store(photograph), marking)
			h.correct(h.storeReported(radiograph))
			h.Settle("main", 2)

			const change = `{"Replace": {"PatientID": "NEW"}, "Force": true, "KeepSource": %t}`
			patient := h.resource(photograph.Text(tag.PatientID))
			h.pacs.Do(http.MethodPost, patient+"/modify", fmt.Appendf(nil, change, keepSource), nil)
			newPhotograph := h.imagesOf("NEW", photograph.Text(tag.Modality))[0]
			newRadiograph := h.imagesOf("NEW", "CR")[0]

			h.expectWork(newPhotograph, allWork)
			if got := h.Record(newRadiograph).Annotation; got.Code != correctedCode || got.CorrectedBy != radiologist {
				t.Errorf("the radiograph is tagged %s by %q", got.Code, got.CorrectedBy)
			}
			h.Run("reconcile", "main")
			images := 2
			if keepSource {
				images = 4
				h.expectWork(akintest.UID(photograph), allWork)
				h.expectStanding(akintest.UID(radiograph), theCorrection)
			}
			h.Settle("main", images)
			h.expectStanding(newRadiograph, theCorrection)
			h.expectStanding(newPhotograph, theMarking)
			h.expectCopiesWithdrawnOrListed(newRadiograph)
			h.expectCopiesWithdrawnOrListed(newPhotograph)
		})
	}
}

// expectCopiesWithdrawnOrListed checks the reports that Orthanc has copied into the study of an image with a new UID.
// They still name the old one.
func (h *hospital) expectCopiesWithdrawnOrListed(uid string) {
	h.t.Helper()
	orphans := h.Run("orphans", "main")
	for _, report := range h.standingIn(h.Record(uid).StudyInstanceUID) {
		statement := statementOf(report)
		if akintest.ReportedImage(report) == uid || statement == aWithdrawal {
			continue
		}
		if !strings.Contains(orphans, akintest.UID(report)) {
			h.t.Errorf("a copy that says %s stands, and is not among the orphans:\n%s", statement, orphans)
		}
	}
}

func TestAPhotographMovedToAnotherPatientTakesNoFindingsAlong(t *testing.T) {
	t.Parallel()
	for name, keepsUID := range map[string]bool{"under its UID": true, "under a new UID": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := open(t, "")
			misfiled, marking := akintest.Cervigram(1)
			hers, _ := akintest.Cervigram(2)
			h.examine(h.store(misfiled), marking)
			h.store(hers)
			h.Settle("main", 2)

			moved := misfiled
			moved.Copy(hers, tag.PatientID, tag.StudyInstanceUID, tag.SeriesInstanceUID)
			if !keepsUID {
				moved.Set(tag.SOPInstanceUID, dicomio.NewUID())
			}
			h.delete(akintest.UID(misfiled))
			h.pacs.Store(akintest.Encode(t, moved))
			h.awaitPatient(moved)

			// The outline is true of the picture, whoever it shows. The histology is the first woman's.
			h.expectWork(akintest.UID(moved), work{marked: true})
			h.expectWork(akintest.UID(hers), work{})
		})
	}
}

// awaitPatient waits until Akin has an image under the patient that its header names.
func (h *hospital) awaitPatient(image dicomio.Dataset) {
	h.t.Helper()
	testrig.Eventually(h.t, "the image to have its new patient", func() bool {
		answer := h.Try("GET /instances/"+akintest.UID(image), nil)
		if answer.Status != http.StatusOK {
			return false
		}
		return akintest.Decode[api.Record](h.t, answer.Body).Patient.ID == image.Text(tag.PatientID)
	})
}

func TestAnotherWomansPhotographUnderAMarkedUIDGetsNoneOfTheWork(t *testing.T) {
	t.Parallel()
	h := open(t, "")
	marked, marking := akintest.Cervigram(1)
	uid := h.store(marked)
	h.examine(uid, marking)
	h.Settle("main", 1)

	other, _ := akintest.Cervigram(2)
	other.Copy(marked, tag.SOPInstanceUID)
	h.delete(uid)
	h.pacs.Store(akintest.Encode(t, other))
	h.awaitPatient(other)
	h.Settle("main", 1)

	h.expectWork(uid, work{})
	if history := akintest.RunJSON[api.History](h.Akin, "history", uid); len(history.Entries) > 0 {
		t.Errorf("her history is %+v", history)
	}
	if reports := h.imagesOf(other.Text(tag.PatientID), "SR"); len(reports) > 0 {
		t.Errorf("her record has the reports %v", reports)
	}
}

func TestWorkSinceABackupIsReadBackAndNotOverruled(t *testing.T) {
	t.Parallel()
	for name, serving := range map[string]bool{"with a server": true, "without a server": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// The first radiograph is older than Akin, and so has no report when the backup is made.
			pacs := testrig.StartOrthanc(t, nil)
			older := akintest.Phantom(chest, 1)
			pacs.Store(akintest.Encode(t, older))
			h := openBeside(t, pacs, reportEveryTag(t))
			radiographs := []string{akintest.UID(older), h.storeReported(akintest.Phantom(knee, 1))}
			photograph, marking := akintest.Cervigram(1)
			h.store(photograph)
			h.Settle("main", 3)
			backup := filepath.Join(t.TempDir(), "backup.tar")
			h.Run("backup", backup)

			for _, uid := range radiographs {
				h.correct(uid)
			}
			h.mark(akintest.UID(photograph), marking)
			h.Settle("main", 3)
			reports := len(h.pacs.Reports())

			h.Stop()
			if err := os.Rename(h.Data(), h.Data()+".old"); err != nil {
				t.Fatal(err)
			}
			h.Run("restore", backup, "--ledger", filepath.Join(h.Data()+".old", "ledger"))
			if serving {
				h.Start()
			}
			h.Run("report", "--archive", "main", "--rewrite")
			if !serving {
				h.Start()
			}

			h.expectWork(akintest.UID(photograph), work{marked: true})
			for _, uid := range radiographs {
				testrig.Eventually(t, "the correction", func() bool {
					return h.Record(uid).Annotation.CorrectedBy == radiologist
				})
			}
			h.Settle("main", 3)
			for _, uid := range radiographs {
				h.expectStanding(uid, theCorrection)
			}
			h.expectReports(reports)
		})
	}
}

func TestACorrectionCanBeWithdrawnAndStaysInTheHistory(t *testing.T) {
	t.Parallel()
	h := open(t, reportEveryTag(t))
	uid := h.storeReported(akintest.Phantom(chest, 1))
	modelCode := h.Record(uid).Annotation.Code
	h.correct(uid)
	h.expectStanding(uid, theCorrection)

	if result := h.Command("correct", uid, correctedCode, "--withdraw"); result.Code != 2 {
		t.Errorf("with both a code and --withdraw: %+v", result)
	}
	h.Run("correct", uid, "--withdraw")
	h.expectStanding(uid, modelCode)

	lines := strings.Split(strings.TrimSpace(h.Run("history", uid)), "\n")
	if len(lines) != 3 || !strings.Contains(lines[1], "withdrawn") || !strings.Contains(lines[2], correctedCode) {
		t.Errorf("the history is %q", lines)
	}
}
