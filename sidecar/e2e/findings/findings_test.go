package findings

import (
	"bytes"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/store"
)

// importGraded imports a radiograph of the patient P0, and one each of P1 to P4, and gives them findings from a table.
// It returns their UIDs.
func importGraded(t *testing.T, a *akintest.Akin) (uids []string) {
	folder := t.TempDir()
	table := "file,patient,grade,side,remark\n"
	for n := range 5 {
		object := akintest.Phantom(0, n)
		object.Set(tag.PatientID, fmt.Sprint("P", n))
		uids = append(uids, akintest.UID(object))
		testrig.WriteFile(t, folder, fmt.Sprint(n, ".dcm"), akintest.Encode(t, object))
		table += fmt.Sprintf("%d.dcm,%d,%d,%s,Secret-remark-%d\n", n, n, n, []string{"Left", "right"}[n%2], n)
	}
	a.Run("import", folder)
	a.Run("findings", testrig.WriteFile(t, t.TempDir(), "labels.csv", []byte(table)))
	return uids
}

// patientsOf returns the patients' IDs in order, with spaces between them.
func patientsOf[T any](images []T, summary func(T) api.Summary) string {
	var ids []string
	for _, image := range images {
		ids = append(ids, summary(image).Patient.ID)
	}
	slices.Sort(ids)
	return strings.Join(ids, " ")
}

func ofRecord(r *api.Record) api.Summary { return r.Summary }
func ofResult(r api.Result) api.Summary  { return r.Summary }

func TestFindingsFromATableFilterListsAndSearches(t *testing.T) {
	a := akintest.Serve(t, "")
	uids := importGraded(t, a)
	for terms, want := range map[string]string{
		"grade":                 "P0 P1 P2 P3 P4",
		"remark":                "P0 P1 P2 P3 P4",
		"Grade = 2.0":           "P2",
		"grade=1|3|9":           "P1 P3",
		"grade>=3":              "P3 P4",
		"grade>1,grade<=3":      "P2 P3",
		"grade<1":               "P0",
		"side=left,grade>=1":    "P2 P4",
		"side=LEFT|Right|other": "P0 P1 P2 P3 P4",
		"patient":               "",
	} {
		listed := akintest.RunJSON[[]*api.Record](a, "list", "--finding", terms)
		found := akintest.RunJSON[api.Results](a, "search", "--finding", terms, uids[0])
		if got := patientsOf(listed, ofRecord); got != want {
			t.Errorf("%s lists %q, want %q", terms, got, want)
		}
		if got := patientsOf(found.Results, ofResult); got != strings.TrimSpace(strings.TrimPrefix(want, "P0")) {
			t.Errorf("%s finds %q, want the others of %q", terms, got, want)
		}
	}
	refused := []string{"grade>=2,5", "grade>=high", "grade!=2", "grade=", "side>=1", "grade=high", "remark=a"}
	for _, terms := range refused {
		if answer := a.Try("GET /instances?finding="+url.QueryEscape(terms), nil); answer.Status != http.StatusBadRequest {
			t.Errorf("%s: %d %s", terms, answer.Status, answer.Body)
		}
	}

	path := "PATCH /instances/" + uids[1] + "/findings"
	version := a.Record(uids[1]).Version
	changed := akintest.Call[api.Record](a, path, []byte(`{"image":{"grade":{"number":4},"side":{}}}`))
	if _, hasSide := changed.Findings["side"]; hasSide || changed.Findings["grade"].Of != "image" {
		t.Errorf("the findings are %+v", changed.Findings)
	}
	found := akintest.RunJSON[api.Results](a, "search", "--finding", "grade>=3", uids[0])
	if got := patientsOf(found.Results, ofResult); got != "P1 P3 P4" {
		t.Errorf("after the change, the search finds %q", got)
	}
	change := []byte(`{"image":{"grade":{"number":0}}}`)
	stale := a.Try(path, change, "If-Match", version, "Content-Type", "application/json")
	if stale.Status != http.StatusPreconditionFailed {
		t.Errorf("a change of an old version: %d %s", stale.Status, stale.Body)
	}
	if history := a.Run("history", uids[1]); !strings.Contains(history, "grade 1; remark Secret-remark-1; side right") {
		t.Errorf("the history is\n%s", history)
	}
}

func TestACallerWithoutTheGrantLearnsNothingOfACervigramsFindings(t *testing.T) {
	a := akintest.Serve(t, "")
	uids := importGraded(t, a)
	photograph, _ := akintest.Cervigram(1)
	photograph.Set(tag.PatientID, "P0")
	photograph.Set(tag.StudyInstanceUID, a.Record(uids[0]).StudyInstanceUID)
	a.Try("POST /import", akintest.Encode(t, photograph))
	change := `{"study":{"histology":{"category":"cin 2"},"cytology":{"category":"HSIL"}}}`
	akintest.Call[api.Record](a, "PATCH /instances/"+akintest.UID(photograph)+"/findings", []byte(change))

	want := []api.FindingUse{
		{Name: "cytology", Kind: "cervigram", Type: "category", Images: 1},
		{Name: "grade", Kind: "radiograph", Type: "number", Images: 5},
		{Name: "histology", Kind: "cervigram", Type: "category", Images: 1},
		{Name: "remark", Kind: "radiograph", Type: "text", Images: 5},
		{Name: "side", Kind: "radiograph", Type: "category", Images: 5},
	}
	if diff := cmp.Diff(want, akintest.RunJSON[api.FindingUses](a, "findings").Findings); diff != "" {
		t.Error(diff)
	}
	if listed := akintest.RunJSON[[]*api.Record](a, "list", "--finding", "histology=cin2"); len(listed) != 1 {
		t.Errorf("the histology lists %d images", len(listed))
	}

	token := strings.TrimSpace(a.Run("token", "create", "plain", "--role", "annotator"))
	for _, path := range []string{
		"/findings",
		"/findings?kind=cervigram",
		"/instances",
		"/instances/" + uids[0] + "/history",
		"/instances?finding=cytology",
		// With the grant, this is refused for its type.
		"/instances?finding=cytology%3E1",
	} {
		answer := a.As(token, "GET "+api.Prefix+path, nil)
		tells := bytes.Contains(answer.Body, []byte("cytology")) || bytes.Contains(answer.Body, []byte("CIN2"))
		if answer.Status != http.StatusOK || tells {
			t.Errorf("%s: %d %.300s", path, answer.Status, answer.Body)
		}
	}
}

func TestForgetErasesFindingsEvenOfAPictureThatAnotherPatientHasToo(t *testing.T) {
	a := akintest.Serve(t, "")
	importGraded(t, a)
	twin := akintest.Phantom(0, 1)
	twin.Set(tag.PatientID, "Other")
	twin.Set(tag.SOPInstanceUID, "1.2.3")
	twin.Set(tag.StudyInstanceUID, "1.2.4")
	twin.Set(tag.StudyDate, "19990101")
	a.Try("POST /import", akintest.Encode(t, twin))
	a.Run("forget", "P1", "--yes")

	if uses := akintest.RunJSON[api.FindingUses](a, "findings").Findings; uses[0].Images != 4 {
		t.Errorf("the names in use are %+v", uses)
	}
	a.Stop()
	database, err := os.ReadFile(filepath.Join(a.Data(), store.FileName))
	if err != nil {
		t.Fatal(err)
	}
	if bytes.Contains(database, []byte("Secret-remark-1")) || !bytes.Contains(database, []byte("Secret-remark-2")) {
		t.Error("the database has the forgotten patient's findings, or lacks another's")
	}
}

func TestASearchCanGiveOneImageOfEachPatient(t *testing.T) {
	a := akintest.Serve(t, "")
	add := func(anatomy, seed int, patient string) string {
		object := akintest.Phantom(anatomy, seed)
		object.Set(tag.PatientID, patient)
		a.Try("POST /import", akintest.Encode(t, object))
		return akintest.UID(object)
	}
	query := add(0, 0, "Query")
	for seed := 1; seed <= 8; seed++ {
		add(0, seed, "Often")
	}
	add(2, 1, "A")
	add(2, 2, "B")

	plain := akintest.RunJSON[api.Results](a, "search", "-k", "3", query)
	varied := akintest.RunJSON[api.Results](a, "search", "-k", "3", "--one-per-patient", query)
	if got := patientsOf(plain.Results, ofResult); got != "Often Often Often" {
		t.Errorf("by default, the patients are %q", got)
	}
	if got := patientsOf(varied.Results, ofResult); got != "A B Often" {
		t.Errorf("one to a patient, they are %q", got)
	}
	if varied.Results[0].SOPInstanceUID != plain.Results[0].SOPInstanceUID {
		t.Error("a patient's image is not the nearest")
	}

	var photograph string
	for seed, patient := range []string{"Often", "Often", "A", "Query"} {
		object, _ := akintest.Cervigram(seed)
		object.Set(tag.PatientID, patient)
		a.Try("POST /import", akintest.Encode(t, object))
		photograph = akintest.UID(object)
	}
	varied = akintest.RunJSON[api.Results](a, "search", "--one-per-patient", photograph)
	if got := patientsOf(varied.Results, ofResult); got != "A Often" {
		t.Errorf("the patients of the cervigrams are %q", got)
	}
}

func TestACohortHasOnlyTheFindingsAskedForAndTextOnlyWithIdentifiers(t *testing.T) {
	a := akintest.Serve(t, "")
	uids := importGraded(t, a)
	change := `{"image":{"grade":{"number":-1.5},"side":{"category":"=1+1"}}}`
	akintest.Call[api.Record](a, "PATCH /instances/"+uids[1]+"/findings", []byte(change))
	for _, format := range []string{"csv", "jsonl"} {
		plain := a.Run("export", "--format", format)
		named := a.Run("export", "--format", format, "--with-findings", "grade,side,remark")
		if strings.Contains(plain+named, "Secret") || strings.Contains(plain, "Left") || !strings.Contains(named, "Left") {
			t.Errorf("the exports are\n%s\n%s", plain, named)
		}
	}
	identified := a.Run("export", "--identified", "--finding", "grade<0", "--with-findings", "Grade,side,remark")
	if !strings.HasSuffix(identified, ",-1.5,'=1+1,Secret-remark-1,true\n") {
		t.Errorf("the export is\n%s", identified)
	}
}

func TestAkinsOwnTablesLoadBackWithoutNewFindings(t *testing.T) {
	a := akintest.Serve(t, "")
	uids := importGraded(t, a)
	a.Run("correct", uids[0], "chest PA")
	inUse := a.Run("findings")
	cohort := a.Run("export", "--identified", "--with-findings", "grade,side,remark")
	cohortFile := testrig.WriteFile(t, t.TempDir(), "cohort.csv", []byte(cohort))
	a.Run("findings", cohortFile)

	worklist := string(a.Try("GET /instances.csv", nil).Body)
	withGrade := strings.Replace(worklist, "\n", ",grade\n", 1)
	a.Run("findings", testrig.WriteFile(t, t.TempDir(), "worklist.csv", []byte(withGrade)))
	if got := a.Run("findings"); got != inUse {
		t.Errorf("the findings were\n%s\nand are\n%s", inUse, got)
	}

	akintest.Call[api.Record](a, "PATCH /instances/"+uids[1]+"/findings", []byte(`{"image":{"grade":{"number":9}}}`))
	if result := a.Command("findings", cohortFile); !strings.Contains(result.Stderr, "grade is skipped") {
		t.Errorf("a cell that a person has edited gives %+v", result)
	}
}
