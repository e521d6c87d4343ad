package histories

import (
	"net/http"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
)

// archive is an Orthanc that serves one history after another.
type archive struct {
	orthanc *testrig.Orthanc
	proxy   *proxy
	// t is the test of the present history, which alone fails if a request does.
	t *testing.T
	// parsed has the reports that have been read, by Orthanc's ID of their file.
	parsed map[string]*report
}

func startArchive(t *testing.T) *archive {
	orthanc := testrig.StartOrthanc(t, map[string]any{
		"OverwriteInstances":     true,
		"SyncStorageArea":        false,
		"HttpCompressionEnabled": false,
		"HttpThreadsCount":       4,
		"SaveJobs":               false,
	})
	// Orthanc's log spans many histories, and would only bury the account of the one that failed.
	t.Cleanup(orthanc.Reset)
	return &archive{orthanc: orthanc, proxy: startProxy(t, orthanc.URL)}
}

// reset empties the archive for another history.
func (a *archive) reset(t *testing.T) {
	a.t = t
	a.parsed = map[string]*report{}
	a.proxy.holdingRequests(func() {
		a.proxy.down.Store(false)
		for _, id := range a.patients() {
			a.do(http.MethodDelete, "/patients/"+id, nil)
		}
	})
}

// do makes a request that must succeed. It does not pass through the proxy, so it works during an outage.
func (a *archive) do(method, path string, body []byte) []byte {
	a.t.Helper()
	status, answer, err := a.orthanc.Try(method, path, body)
	if err != nil || status != http.StatusOK {
		a.t.Fatalf("Orthanc, %s %s: %d %v %.500s", method, path, status, err, answer)
	}
	return answer
}

// store stores an object, and returns Orthanc's ID for it.
func (a *archive) store(ds dicomio.Dataset) string {
	answer := a.do(http.MethodPost, "/instances", akintest.Encode(a.t, ds))
	return akintest.Decode[struct{ ID string }](a.t, answer).ID
}

// patients returns Orthanc's IDs of the patients, by their DICOM IDs.
func (a *archive) patients() map[string]string {
	type listed struct {
		ID            string
		MainDicomTags struct{ PatientID string }
	}
	ids := map[string]string{}
	for _, p := range akintest.Decode[[]listed](a.t, a.do(http.MethodGet, "/patients?expand", nil)) {
		ids[p.MainDicomTags.PatientID] = p.ID
	}
	return ids
}

// instance is an entry in Orthanc's list of instances.
type instance struct {
	ID       string
	FileUUID string `json:"FileUuid"`
	// ModifiedFrom is the ID of the instance that this is a modified copy of.
	ModifiedFrom string
}

func (a *archive) instances() []instance {
	return akintest.Decode[[]instance](a.t, a.do(http.MethodGet, "/instances?expand", nil))
}

func (a *archive) fetch(id string) dicomio.Dataset {
	return akintest.Parse(a.t, a.do(http.MethodGet, "/instances/"+id+"/file", nil))
}

// reports returns all of Akin's reports in the archive.
func (a *archive) reports() (all []*report) {
	query := []byte(`{"Level": "Instance", "Query": {"Modality": "SR"}, "Expand": true}`)
	// A report that Akin sends again is overwritten, and cannot be read at that moment.
	a.proxy.holdingRequests(func() {
		for _, i := range akintest.Decode[[]instance](a.t, a.do(http.MethodPost, "/tools/find", query)) {
			if a.parsed[i.FileUUID] == nil {
				a.parsed[i.FileUUID] = readReport(a.fetch(i.ID))
			}
			all = append(all, a.parsed[i.FileUUID])
		}
	})
	return all
}

// report is what one of Akin's structured reports says.
type report struct {
	uid, patientID, studyUID, imageUID string
	predecessors                       []string
	withdrawal                         bool
	// person is the observer, or "" in a model's report.
	person string
	// code is set in the report of a tag, and marking in that of a marking.
	code, marking string
}

func readReport(ds dicomio.Dataset) *report {
	r := &report{
		uid:       akintest.UID(ds),
		patientID: ds.Text(tag.PatientID),
		studyUID:  ds.Text(tag.StudyInstanceUID),
		imageUID:  akintest.ReportedImage(ds),
		code:      akintest.CodeValue(ds, "IRMA"),
	}
	for _, study := range ds.Items(tag.PredecessorDocumentsSequence) {
		for _, series := range study.Items(tag.ReferencedSeriesSequence) {
			for _, document := range series.Items(tag.ReferencedSOPSequence) {
				r.predecessors = append(r.predecessors, document.Text(tag.ReferencedSOPInstanceUID))
			}
		}
	}
	r.readContent(ds)
	return r
}

func (r *report) readContent(item dicomio.Dataset) {
	value := item.Item(tag.ConceptCodeSequence)
	switch {
	case value.Text(tag.CodeValue) == "WITHDRAWN" && value.Text(tag.CodingSchemeDesignator) == "99AKIN":
		r.withdrawal = true
	case item.Text(tag.ValueType) == "PNAME":
		r.person = item.Text(tag.PersonName)
	case item.Text(tag.GraphicType) == "POINT":
		r.marking = markingValue(item.Floats(tag.GraphicData)[0])
	}
	for _, child := range item.Items(tag.ContentSequence) {
		r.readContent(child)
	}
}

// work returns the topic and the value of the person's work that the report states. The value is [none] in a
// withdrawal and in a model's report.
func (r *report) work() (topic, value string) {
	switch {
	case r.withdrawal || r.person == "":
		return correctionTopic, none
	case r.marking != "":
		return markingTopic(r.person), r.marking
	default:
		return correctionTopic, correctionValue(r.code, r.person)
	}
}

// currentReports returns the reports that no other names as its predecessor.
func currentReports(all []*report) []*report {
	superseded := map[string]bool{}
	for _, r := range all {
		for _, uid := range r.predecessors {
			superseded[uid] = true
		}
	}
	return where(all, func(r *report) bool { return !superseded[r.uid] })
}
