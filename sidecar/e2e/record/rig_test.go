package record

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/sr"
	"example.com/akin/features/cervigram"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

// These are indexes in phantom.Kinds.
const (
	chest = 0
	hand  = 2
	knee  = 5
)

const (
	// correctedCode is one that the model never gives.
	correctedCode = "1111-120-950-700"
	radiologist   = "Radiology^QA"
	clinician     = "Osei^Ama"
)

// hospital is an Orthanc, and an Akin that writes reports into it.
type hospital struct {
	*akintest.Akin
	t    *testing.T
	pacs *testrig.Orthanc
}

// reportEveryTag returns the settings that tag with a model of phantoms, and report a tag however unsure it is.
func reportEveryTag(t *testing.T) string {
	return fmt.Sprintf("model = %q\nreport_threshold = 0\n", akintest.PhantomModel(t))
}

// archiveAt returns the settings of an archive named main, which gets reports and may hold synthetic cervigrams.
func archiveAt(kind, url string) string {
	const settings = "[archives.main]\nkind = %q\nurl = %q\nwrite_reports = true\n"
	return fmt.Sprintf(settings, kind, url) + akintest.CervigramRule
}

// open starts an Orthanc with its default settings, and an Akin with some settings beside it.
func open(t *testing.T, settings string) *hospital {
	return openBeside(t, testrig.StartOrthanc(t, nil), settings)
}

func openBeside(t *testing.T, pacs *testrig.Orthanc, settings string) *hospital {
	return &hospital{t: t, pacs: pacs, Akin: akintest.Serve(t, settings+archiveAt("orthanc", pacs.URL))}
}

// store puts an image into Orthanc, and waits until Akin has it.
func (h *hospital) store(image dicomio.Dataset) string {
	h.t.Helper()
	h.pacs.Store(akintest.Encode(h.t, image))
	return h.Record(akintest.UID(image)).SOPInstanceUID
}

// resource returns the path in Orthanc's API of the instance with a UID, or of the patient with an ID.
func (h *hospital) resource(name string) string {
	h.t.Helper()
	var found []struct{ Path string }
	h.pacs.Do(http.MethodPost, "/tools/lookup", []byte(name), &found)
	if len(found) != 1 {
		h.t.Fatalf("Orthanc has %v for %s", found, name)
	}
	return found[0].Path
}

// delete deletes an instance or a patient in Orthanc.
func (h *hospital) delete(name string) {
	h.t.Helper()
	h.pacs.Do(http.MethodDelete, h.resource(name), nil, nil)
}

// imagesOf returns the UIDs of a patient's instances of one modality in Orthanc.
func (h *hospital) imagesOf(patientID, modality string) (uids []string) {
	h.t.Helper()
	const query = `{"Level": "Instance", "Expand": true, "Query": {"PatientID": %q, "Modality": %q}}`
	var found []struct {
		MainDicomTags struct{ SOPInstanceUID string }
	}
	h.pacs.Do(http.MethodPost, "/tools/find", fmt.Appendf(nil, query, patientID, modality), &found)
	for _, instance := range found {
		uids = append(uids, instance.MainDicomTags.SOPInstanceUID)
	}
	return uids
}

// examine gives a cervigram the clinician's marking, and findings.
func (h *hospital) examine(uid string, marking cervigram.Marking) {
	h.t.Helper()
	h.mark(uid, marking)
	findings := api.Findings{Histology: "CIN3", Note: "Refer for excision"}
	akintest.Call[api.Record](h.Akin, "PUT /instances/"+uid+"/findings", akintest.JSON(h.t, findings))
}

func (h *hospital) mark(uid string, marking cervigram.Marking) {
	h.t.Helper()
	akintest.Call[api.Record](h.Akin, "POST /instances/"+uid+"/markings?author="+clinician, akintest.JSON(h.t, marking))
}

// work is what of the work of [hospital.examine] an image shows.
type work struct{ marked, findings bool }

var allWork = work{marked: true, findings: true}

// expectWork waits until a cervigram shows some work, and no other.
func (h *hospital) expectWork(uid string, want work) {
	h.t.Helper()
	testrig.Eventually(h.t, fmt.Sprintf("%s to show %+v", uid, want), func() bool {
		shown := h.Record(uid).Cervigram
		byClinician := func(m api.Marking) bool { return m.Author == clinician }
		got := work{
			marked:   slices.ContainsFunc(shown.Markings, byClinician),
			findings: shown.Findings.Histology == "CIN3" || shown.Findings.Note != "",
		}
		return got == want
	})
}

// standingIn returns the reports that Orthanc holds in a study, but for those that another supersedes.
func (h *hospital) standingIn(study string) []dicomio.Dataset {
	h.t.Helper()
	var reports []dicomio.Dataset
	var superseded []string
	for _, file := range h.pacs.Reports() {
		report := akintest.Parse(h.t, file)
		reports = append(reports, report)
		superseded = append(superseded, sr.PredecessorsOf(report)...)
	}
	return slices.DeleteFunc(reports, func(report dicomio.Dataset) bool {
		return report.Text(tag.StudyInstanceUID) != study || slices.Contains(superseded, akintest.UID(report))
	})
}

// standing returns what the reports that stand in an image's study say of it.
func (h *hospital) standing(uid string) (statements []string) {
	h.t.Helper()
	for _, report := range h.standingIn(h.Record(uid).StudyInstanceUID) {
		if akintest.ReportedImage(report) == uid {
			statements = append(statements, statementOf(report))
		}
	}
	return statements
}

// statementOf reads a report's content as another program would. It returns a code, "marking" or "WITHDRAWN", and then
// the person who is named as the observer, if there is one.
func statementOf(report dicomio.Dataset) string {
	statement := akintest.CodeValue(report, "IRMA") + akintest.CodeValue(report, "MARKING")
	if statement == "" {
		statement = "marking"
	}
	for _, item := range report.Items(tag.ContentSequence) {
		if item.Has(tag.PersonName) {
			statement += " by " + item.Text(tag.PersonName)
		}
	}
	return statement
}

const (
	theCorrection = correctedCode + " by " + radiologist
	theMarking    = "marking by " + clinician
	aWithdrawal   = "WITHDRAWN"
)

// expectStanding waits until one report about an image stands in Orthanc, and says a certain thing.
func (h *hospital) expectStanding(uid, want string) {
	h.t.Helper()
	var got []string
	defer func() {
		if h.t.Failed() {
			h.t.Logf("the reports that stand about %s say %q", uid, got)
		}
	}()
	testrig.Eventually(h.t, "a report that says "+want, func() bool {
		got = h.standing(uid)
		return slices.Equal(got, []string{want})
	})
}

// storeReported stores a radiograph, and waits until the model's report of it is sent.
func (h *hospital) storeReported(image dicomio.Dataset) string {
	h.t.Helper()
	uid := h.store(image)
	h.expectStanding(uid, h.Record(uid).Annotation.Code)
	h.awaitOutbox()
	return uid
}

func (h *hospital) awaitOutbox() {
	h.t.Helper()
	h.Await("main", "the outbox to empty", func(s api.ArchiveStatus) bool { return s.ReportsDue == 0 })
}

func (h *hospital) correct(uid string) {
	h.t.Helper()
	h.Run("correct", uid, correctedCode, "--by", radiologist)
}

func (h *hospital) expectReports(want int) {
	h.t.Helper()
	if got := len(h.pacs.Reports()); got != want {
		h.t.Errorf("Orthanc has %d reports, want %d", got, want)
	}
}

func (h *hospital) expectHidden(uid string) {
	h.t.Helper()
	if answer := h.Try("GET /instances/"+uid, nil); answer.Status != http.StatusNotFound {
		h.t.Errorf("%s is absent, and Akin answers %d", uid, answer.Status)
	}
}

// underUIDsOf returns an image with the three UIDs of another.
func underUIDsOf(other, image dicomio.Dataset) dicomio.Dataset {
	image.Copy(other, tag.StudyInstanceUID, tag.SeriesInstanceUID, tag.SOPInstanceUID)
	return image
}
