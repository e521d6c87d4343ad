// Package cervigram tests markings and lesion search from end to end.
package cervigram

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/features/cervigram"
	"example.com/akin/internal/phantom"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/internal/testrig/annocerv"
	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/ingest/intake"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// asText returns a marking as the flag --marking takes it.
func asText(t *testing.T, marking any) string {
	t.Helper()
	return string(akintest.JSON(t, marking))
}

type photograph struct {
	dicomio.Dataset
	uid, path string
	marking   cervigram.Marking
	swede     int
}

// annoCerv wraps one recommended photograph each of 24 patients.
func annoCerv(t *testing.T) (all []photograph) {
	photos := must(annocerv.Read(testrig.Data(t, "annocerv")))
	for _, p := range annocerv.OnePerPatient(annocerv.Recommended(photos))[:24] {
		options := phantom.Options{PatientID: fmt.Sprint(p.Patient), BodyPart: "CERVIX", SeriesDescription: "Acetic acid"}
		ds := phantom.WrapPhotograph(cervigram.WorkingCopy(must(p.Decode())), options)
		wrapped := photograph{Dataset: ds, uid: akintest.UID(ds), path: p.Path, marking: p.Marking(), swede: p.Swede}
		all = append(all, wrapped)
	}
	return all
}

func serveOrthanc(t *testing.T, config string) (*testrig.Orthanc, *akintest.Akin) {
	pacs := testrig.StartOrthanc(t, nil)
	archive := fmt.Sprintf("[archives.main]\nkind = 'orthanc'\nurl = '%s'\nwrite_reports = true\n", pacs.URL)
	return pacs, akintest.Serve(t, archive+config)
}

// markings waits until an image has n markings, and returns them.
func markings(t *testing.T, a *akintest.Akin, uid string, n int) (found []api.Marking) {
	t.Helper()
	testrig.Eventually(t, fmt.Sprintf("%d markings", n), func() bool {
		found = a.Record(uid).Cervigram.Markings
		return len(found) == n
	})
	return found
}

func search(t *testing.T, a *akintest.Akin, args ...string) api.Results {
	t.Helper()
	return akintest.RunJSON[api.Results](a, append([]string{"search"}, args...)...)
}

func uids(found api.Results) (list []string) {
	for _, r := range found.Results {
		list = append(list, r.SOPInstanceUID)
	}
	return list
}

func TestRealPhotographsGoThroughOrthancAndAreFoundByEachKindOfQuery(t *testing.T) {
	photographs := annoCerv(t)
	pacs, a := serveOrthanc(t, "")
	table := "sop_instance_uid,swede_score\n"
	for n, p := range photographs {
		// Half of the markings reach the archive before their photograph.
		objects := [][]byte{akintest.Encode(t, p.Dataset), akintest.MarkingReport(t, p.Dataset, "AnnoCerv", p.marking, nil)}
		pacs.Store(objects[n%2])
		pacs.Store(objects[1-n%2])
		table += fmt.Sprintf("%s,%d\n", p.uid, p.swede)
	}
	a.Settle("main", len(photographs))
	a.Run("findings", testrig.WriteFile(t, t.TempDir(), "findings.csv", []byte(table)))
	for _, p := range photographs {
		if diff := cmp.Diff(p.marking, markings(t, a, p.uid, 1)[0].Outlines.Marking); diff != "" {
			t.Errorf("%s: %s", p.path, diff)
		}
	}
	if n := len(pacs.Reports()); n != len(photographs) {
		t.Errorf("%d reports for %d markings from the archive, which need none of Akin's", n, len(photographs))
	}

	several := photographs[slices.IndexFunc(photographs, func(p photograph) bool { return len(p.marking.Regions) > 1 })]
	one := photographs[slices.IndexFunc(photographs, func(p photograph) bool { return len(p.marking.Regions) == 1 })]
	for _, query := range []struct {
		by     string
		wanted photograph
		args   []string
	}{
		{"region", one, []string{one.path, "--marking", asText(t, one.marking)}},
		{"case", several, []string{several.path, "--marking", asText(t, several.marking)}},
		{"region", several, []string{several.path, "--marking", asText(t, several.marking), "--region", "2"}},
		{"look", one, []string{one.path}},
	} {
		found := search(t, a, query.args...)
		first := found.Results[0]
		foundItself := first.SOPInstanceUID == query.wanted.uid && first.Distance <= 0.001
		rightFindings := *first.Cervigram.Findings.Swede == query.wanted.swede && first.Cervigram.Stage == "acetic_acid"
		if found.Query.By != query.by || !foundItself || !rightFindings {
			t.Errorf("by %s: searched by %s, and found %+v", query.by, found.Query.By, first)
		}
	}
	stored := search(t, a, one.uid)
	drawn := search(t, a, one.uid, "--marking", asText(t, one.marking))
	if len(stored.Results) != 10 || !slices.Equal(uids(stored), uids(drawn)) {
		t.Errorf("a stored region finds %v, and the same drawn again %v", uids(stored), uids(drawn))
	}
	for _, r := range stored.Results {
		matched := r.Cervigram.Markings[0].Outlines.Regions[r.Matches[0].Region]
		if r.Patient.ID == one.Text(tag.PatientID) || r.Cues == nil || len(matched.Polygon) < 3 {
			t.Errorf("a result is the query's patient, or lacks its cues or outline: %+v", r)
		}
	}
	for _, method := range cervigram.Methods() {
		marking := asText(t, one.marking)
		found := search(t, a, one.path, "--marking", marking, "--method", method.String(), "--weights", "location=1")
		if found.Results[0].SOPInstanceUID != one.uid {
			t.Errorf("the %v method does not find the photograph itself first", method)
		}
	}
	ring := search(t, a, "--words", "acetowhite around the os", "--swede", "4-10", "-k", "3").Results
	for _, r := range ring {
		matched := r.Cervigram.Markings[0].Regions[r.Matches[0].Region]
		if !matched.Circumferential || *r.Cervigram.Findings.Swede < 4 {
			t.Errorf("found for a ring with a Swede score from 4: %+v", r.Cervigram)
		}
	}
	if status := a.Settle("main", len(photographs)); len(ring) != 3 || status.Failed+status.Skipped > 0 {
		t.Errorf("%d rings found; %+v", len(ring), status)
	}

	proposal := akintest.Call[api.Proposal](a, "GET /instances/"+one.uid+"/proposal", nil)
	if status := a.Settle("main", len(photographs)); !proposal.Proposal || proposal.ID != 0 || status.ReportsSent != 0 {
		t.Errorf("a proposal is not flagged, or was kept or reported: %+v, %+v", proposal, status)
	}
	a.Run("mark", one.uid, "--marking", asText(t, proposal.Outlines))
	for _, p := range photographs {
		a.Run("mark", p.uid, "--marking", asText(t, p.marking), "--author", "Second^Reader")
	}
	a.Settle("main", len(photographs))
	reports := akinReports(t, pacs)
	if len(reports) != len(photographs)+1 {
		t.Fatalf("%d reports of %d confirmed markings", len(reports), len(photographs)+1)
	}
	for _, file := range reports {
		testrig.CheckIOD(t, file)
	}
}

// akinReports returns Akin's reports by their UIDs.
func akinReports(t *testing.T, pacs *testrig.Orthanc) map[string][]byte {
	reports := map[string][]byte{}
	for _, file := range pacs.Reports() {
		if ds := akintest.Parse(t, file); ds.Text(tag.Manufacturer) == "Akin" {
			reports[akintest.UID(ds)] = file
		}
	}
	return reports
}

func TestEditsAreReportedInAChainThatAnotherAkinReadsBack(t *testing.T) {
	pacs, a := serveOrthanc(t, akintest.CervigramRule)
	img, first := akintest.Cervigram(1)
	uid := akintest.UID(img)
	pacs.Store(akintest.Encode(t, img))
	a.Record(uid)
	second := cervigram.Marking{OS: first.OS, AxisDegrees: 12.5, Cervix: first.Cervix, Regions: []cervigram.Region{
		{Type: "Columnar epithelium", Polygon: square(*first.OS, 90), Holes: []cervigram.Polygon{square(*first.OS, 30)}},
		// A region with this name must not be taken for the landmark.
		{Type: "os", Polygon: square(cervigram.Point{X: 500.123456789, Y: 100}, 20)},
	}}
	var chain []api.Marking
	for _, m := range []cervigram.Marking{first, second, second} {
		a.Run("mark", uid, "--marking", asText(t, m), "--author", "Müller^Anna")
		a.Settle("main", 1)
		chain = append(chain, markings(t, a, uid, 1)[0])
	}
	reports := akinReports(t, pacs)
	latest := reports[chain[1].Report.SOPInstanceUID]
	object := must(dicomio.Parse(latest))
	anyImage := func(string) bool { return true }
	drawing := must(intake.Drawings(object, anyImage))[0]
	if len(reports) != 2 || !slices.Equal(drawing.Replaces, []string{chain[0].Report.SOPInstanceUID}) {
		t.Fatalf("%d reports for two different markings; the second replaces %v", len(reports), drawing.Replaces)
	}
	testrig.CheckIOD(t, latest)
	testrig.CheckTemplates(t, latest)

	readOnlyArchive := fmt.Sprintf("[archives.main]\nkind = 'orthanc'\nurl = '%s'\n", pacs.URL)
	other := akintest.Serve(t, readOnlyArchive+akintest.CervigramRule)
	other.Settle("main", 1)
	read := markings(t, other, uid, 1)[0]
	if diff := cmp.Diff(chain[1].Outlines, read.Outlines); diff != "" || read.Author != "Müller^Anna" {
		t.Errorf("read back by %q: %s", read.Author, diff)
	}

	a.Run("mark", uid, "--delete", fmt.Sprint(chain[1].ID))
	markings(t, other, uid, 0)
	if status := a.Settle("main", 1); status.ReportsSent != 3 || status.Skipped != 0 {
		t.Errorf("after two markings and a withdrawal: %+v", status)
	}
	for _, file := range akinReports(t, pacs) {
		testrig.CheckIOD(t, file)
	}
	status := a.Try("PUT /instances/"+uid+"/correction", []byte(`{"code":"1121-120-200-700"}`)).Status
	if status != http.StatusConflict {
		t.Errorf("an IRMA code for a cervigram: %d", status)
	}
}

func square(centre cervigram.Point, half float64) cervigram.Polygon {
	x, y := centre.X, centre.Y
	return cervigram.Polygon{
		{X: x - half, Y: y - half},
		{X: x + half, Y: y - half},
		{X: x + half, Y: y + half},
		{X: x - half, Y: y + half},
	}
}
