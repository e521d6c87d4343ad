package lookup

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

func TestQualityIsCountedByStationAndMonthWithinScopes(t *testing.T) {
	chest := func(seed int, uid string, values attributes) dicomio.Dataset {
		values[tag.SOPInstanceUID] = uid
		return chestWith(seed, values)
	}
	north := []dicomio.Dataset{
		chest(1, "1.1", attributes{tag.StationName: "XR1"}),
		chest(2, "1.2", attributes{tag.StationName: "XR1", tag.BodyPartExamined: ""}),
		chest(3, "1.3", attributes{tag.StationName: "XR1", tag.BodyPartExamined: "HAND", tag.StudyDate: "20240229"}),
		chest(4, "1.4", attributes{tag.BodyPartExamined: "", tag.StudyDate: ""}),
	}
	south := []dicomio.Dataset{
		chest(5, "1.5", attributes{tag.StationName: "SOUTH", tag.PatientID: "A"}),
		chest(5, "1.6", attributes{tag.StationName: "SOUTH", tag.PatientID: "B"}),
		// Another archive has its own patient IDs, so this is no duplicate of 1.1.
		chest(1, "1.7", attributes{tag.StationName: "SOUTH", tag.PatientID: "C"}),
	}
	a := serve(t, fmt.Sprintf("model = %q", akintest.PhantomModel(t)), north, south)
	a.Run("correct", "1.3", "chest")
	ward := strings.TrimSpace(a.Run("token", "create", "ward", "--role", "reader", "--archive", "north"))
	ask := func(path string) akintest.Answer { return a.As(ward, "GET "+api.Prefix+path, nil) }

	for query, want := range map[string]string{
		"":                       "/:1,1,0 XR1/2024-01:2,1,0 XR1/2024-02:1,0,1",
		"months=1":               "XR1/2024-02:1,0,1",
		"to=2024-01&station=XR1": "XR1/2024-01:2,1,0",
		"archive=south":          "",
	} {
		var cells []string
		for _, m := range akintest.Decode[api.Quality](t, ask("/quality?"+query).Body).Months {
			cells = append(cells, fmt.Sprintf("%s/%s:%d,%d,%d", m.Station, m.Month, m.Images, m.EmptyHeader, m.WrongHeader))
		}
		if got := strings.Join(cells, " "); got != want {
			t.Errorf("%q counts %q, want %q", query, got, want)
		}
	}
	if status := ask("/quality?from=January").Status; status != http.StatusBadRequest {
		t.Errorf("a wrong month is answered with %d", status)
	}

	const confusion = "BodyPartExamined|CHEST|HAND"
	if printed := a.Run("quality", "--confusions"); !strings.Contains(printed, confusion) {
		t.Errorf("the confusions are %s", printed)
	}
	for query, want := range map[string]string{
		"flaw=empty_header":                             "1.2 1.4",
		"flaw=empty_header&undated=true&station=(none)": "1.4",
		"flaw=wrong_header":                             "1.3",
		"flaw=turned":                                   "",
		"confusion=" + confusion:                        "1.3",
		"flaw=bad":                                      "status 400",
		"undated=true&from=2024-01-01":                  "status 400",
	} {
		if got := found(t, ask("/instances?"+query)); got != want {
			t.Errorf("%s lists %q, want %q", query, got, want)
		}
	}

	if seen := akintest.Decode[api.Duplicates](t, ask("/duplicates").Body).Duplicates; len(seen) > 0 {
		t.Errorf("the north sees the duplicates %v", seen)
	}
	if listed := akintest.RunJSON[[]api.Duplicate](a, "duplicates"); len(listed) != 1 || len(listed[0].Instances) != 2 {
		t.Errorf("the duplicates are %v", listed)
	}
	if others := a.Record("1.5").Duplicates; len(others) != 1 || others[0].Patient.ID != "B" {
		t.Errorf("the record has the duplicates %v", others)
	}
	a.Run("forget", "B", "--yes")
	if others := a.Record("1.5").Duplicates; len(others) > 0 {
		t.Errorf("the record still has the duplicates %v", others)
	}
}
