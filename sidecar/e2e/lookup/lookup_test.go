package lookup

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

// attributes are the values that a test gives a phantom's header.
type attributes map[tag.Tag]string

func chestWith(seed int, values attributes) dicomio.Dataset {
	object := akintest.Phantom(0, seed)
	for t, value := range values {
		object.Set(t, value)
	}
	return object
}

// serve starts Akin with the archives north and south, and waits until it has their images.
func serve(t *testing.T, settings string, north, south []dicomio.Dataset) *akintest.Akin {
	archives := map[string][]dicomio.Dataset{"north": north, "south": south}
	for name, objects := range archives {
		folder := t.TempDir()
		for _, object := range objects {
			testrig.WriteFile(t, folder, akintest.UID(object), akintest.Encode(t, object))
		}
		settings += fmt.Sprintf("\n[archives.%s]\nkind = 'folder'\npath = %q", name, folder)
	}
	a := akintest.Serve(t, settings)
	for name, objects := range archives {
		a.Settle(name, len(objects))
	}
	return a
}

// serveThreePatients has the images 1.1 and 1.2 in the north, and 1.3 in the south.
func serveThreePatients(t *testing.T) *akintest.Akin {
	anna := chestWith(1, attributes{
		tag.SOPInstanceUID: "1.1", tag.StudyInstanceUID: "2.1", tag.PatientID: "ID-4711",
		tag.PatientName: "Müllerova^Anna", tag.PatientSex: "F", tag.PatientBirthDate: "19700201",
		tag.AccessionNumber: "ACC-900", tag.StationName: "Room 1, left",
	})
	hand := chestWith(2, attributes{
		tag.SOPInstanceUID: "1.2", tag.PatientID: "ID-47", tag.PatientName: "Hand^Tom",
		tag.PatientSex: "M", tag.PatientAge: "070Y",
	})
	southern := chestWith(3, attributes{
		tag.SOPInstanceUID: "1.3", tag.PatientID: "ID-5", tag.PatientName: "MUELLER^EVA",
		tag.PatientSex: "F", tag.AccessionNumber: "ID-47", tag.StationName: "Room 1",
	})
	a := serve(t, "", []dicomio.Dataset{anna, hand}, []dicomio.Dataset{southern})
	a.Run("correct", "1.1", "left hand")
	return a
}

// found returns the sorted UIDs in a list or among the results of a search.
func found(t *testing.T, answer akintest.Answer) string {
	t.Helper()
	if answer.Status != http.StatusOK {
		return fmt.Sprint("status ", answer.Status)
	}
	body := akintest.Decode[struct{ Instances, Results []api.Summary }](t, answer.Body)
	var uids []string
	for _, image := range slices.Concat(body.Instances, body.Results) {
		uids = append(uids, image.SOPInstanceUID)
	}
	slices.Sort(uids)
	return strings.Join(uids, " ")
}

func TestListsSearchesAndExportsTakeTheSameFilters(t *testing.T) {
	a := serveThreePatients(t)
	upload := akintest.Encode(t, akintest.Phantom(0, 9))
	for query, want := range map[string]string{
		"patient=ID-47":             "1.2",
		"patient=id-47":             "",
		"patient=+":                 "",
		"accession=ACC-900":         "1.1",
		"accession=ACC-9":           "",
		"accession=+":               "",
		"study=2.1":                 "1.1",
		"station=Room+1":            "1.3",
		"station=Room+1,+left":      "1.1",
		"station=(none)":            "1.2",
		"name=müller":               "1.1 1.3",
		"name=anna+MULL":            "1.1",
		"sex=f":                     "1.1 1.3",
		"age=53":                    "1.1",
		"age=0-":                    "1.1 1.2",
		"age=54-&sex=M":             "1.2",
		"min_confidence=0.9":        "1.1",
		"max_confidence=0.9":        "",
		"q=ID-47":                   "1.2",
		"q=ACC-900":                 "1.1",
		"q=2.1":                     "1.1",
		"q=hand":                    "1.1",
		"q=hand+tom":                "1.2",
		"q=nobody":                  "",
		"q=%25":                     "",
		"name=%25":                  "status 400",
		"age=60-40":                 "status 400",
		"age=-":                     "status 400",
		"age=old":                   "status 400",
		"min_confidence=90":         "status 400",
		"min_confidence=NaN":        "status 400",
		"code=chest":                "status 400",
		"q=ID-47&patient=ID-4711":   "status 400",
		"patient=ID-47&name=müller": "",
		"q=nobody&patient=ID-4711":  "",
	} {
		if got := found(t, a.Try("GET /instances?"+query, nil)); got != want {
			t.Errorf("%s lists %q, want %q", query, got, want)
		}
		if got := found(t, a.Try("POST /search", upload, api.QueryHeader, query)); got != want {
			t.Errorf("%s finds %q, want %q", query, got, want)
		}
	}

	if table := a.Run("export", "--name", "müller", "--age", "50-60"); strings.Count(table, "\n") != 2 {
		t.Errorf("the export must have a heading and one row: %s", table)
	}
	listed := a.Command("list", "hand")
	if !strings.Contains(listed.Stdout, "ACC-900") || !strings.Contains(listed.Stderr, "other images as --name") {
		t.Errorf("the command gives %+v", listed)
	}
}

func TestLookUpStaysWithinScopesAndGrants(t *testing.T) {
	a := serveThreePatients(t)
	token := strings.TrimSpace(a.Run("token", "create", "ward", "--role", "reader", "--archive", "north"))
	ask := func(query string) akintest.Answer { return a.As(token, "GET "+api.Prefix+"/instances?"+query, nil) }
	for query, want := range map[string]string{
		"name=müller":     "status 403",
		"name=nobody":     "status 403",
		"patient=ID-5":    "",
		"accession=ID-47": "",
		"sex=F":           "1.1",
	} {
		if got := found(t, ask(query)); got != want {
			t.Errorf("%s lists %q, want %q", query, got, want)
		}
	}
	// Each text finds something that the caller may not see, and must be answered as one that does not.
	alike := map[string]string{"q=müller": "q=nobody", "q=ID-5": "q=nobody", "q=hand": "q=left+hand"}
	for hidden, harmless := range alike {
		if got := ask(hidden).Body; !bytes.Equal(got, ask(harmless).Body) {
			t.Errorf("%s gives away a name or another archive: %s", hidden, got)
		}
	}
	if readings := akintest.Decode[api.Records](t, ask("q=ID-47").Body).Readings; len(readings) != 1 {
		t.Errorf("another archive's accession number shows in the readings %q", readings)
	}

	// The patient of the south was asked for in vain.
	log := a.Run("audit-log", "--patient", "ID-5", "--caller", "ward", "--format", "csv")
	if !strings.Contains(log, "by patient") || !strings.Contains(log, "by accession") {
		t.Errorf("the audit log has %s", log)
	}
}

func TestNoLookUpBringsAForgottenPatientBack(t *testing.T) {
	a := serveThreePatients(t)
	lookUp := func(want string) {
		queries := []string{"patient=ID-4711", "accession=ACC-900", "name=Müllerova", "q=ID-4711", "q=Müllerova"}
		for _, query := range queries {
			a.Try("GET /export?"+query, nil)
			if got := found(t, a.Try("GET /instances?"+query, nil)); got != want {
				t.Errorf("%s lists %q, want %q", query, got, want)
			}
		}
	}
	lookUp("1.1")
	a.Run("forget", "ID-4711", "--yes")
	lookUp("")
	if log := a.Run("audit-log", "--limit", "1"); !strings.Contains(log, "by patient") {
		t.Errorf("a look-up that found nothing is not in the audit log: %s", log)
	}

	a.Stop()
	files, _ := filepath.Glob(filepath.Join(a.Data(), "akin.db*"))
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, trace := range []string{"ID-4711", "ACC-900", "llerova"} {
			if bytes.Contains(content, []byte(trace)) {
				t.Errorf("%s still has %q", filepath.Base(file), trace)
			}
		}
	}
}
