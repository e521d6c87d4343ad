package uses

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"example.com/akin/dicomio"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

func TestAGeneratedClientHasEveryOperationAndSearches(t *testing.T) {
	python := testrig.Python(t, "openapi_python_client")
	query := radiograph(1, "A", "20250101")
	like := radiograph(2, "B", "20250101")
	pushed := radiograph(3, "C", "20250101")
	a := serveFolders(t, "", map[string][]dicomio.Dataset{"north": {query}, "south": {like}})
	folder := t.TempDir()
	run := func(args ...string) {
		t.Helper()
		command := exec.CommandContext(t.Context(), python, args...)
		command.Dir = folder
		command.Env = append(os.Environ(), "PYTHONPATH="+folder, "AKIN_URL="+a.URL, "AKIN_TOKEN="+a.Token)
		output, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("%q: %v\n%s", args, err, output)
		}
	}

	testrig.WriteFile(t, folder, "openapi.json", a.Try("GET /openapi.json", nil).Body)
	// The hooks would only format the code.
	testrig.WriteFile(t, folder, "generator.json", []byte(`{"post_hooks": []}`))
	run("-m", "openapi_python_client", "generate",
		"--path", "openapi.json", "--config", "generator.json", "--meta", "none", "--output-path", "akin_client")

	testrig.WriteFile(t, folder, "query.dcm", akintest.Encode(t, query))
	testrig.WriteFile(t, folder, "pushed.dcm", akintest.Encode(t, pushed))
	script, err := filepath.Abs("testdata/use_client.py")
	must(t, err)
	run(script, akintest.UID(query), akintest.UID(like))
	a.Record(akintest.UID(pushed))
}

func TestASearchWithoutAFileHonoursOrRefusesKindAndStage(t *testing.T) {
	chest := radiograph(1, "A", "20250101")
	cervix, _ := akintest.Cervigram(1)
	a := serveFolders(t, akintest.CervigramRule, map[string][]dicomio.Dataset{"main": {chest, cervix}})
	byChest := api.Parcel{UID: akintest.UID(chest)}
	byCervix := api.Parcel{UID: akintest.UID(cervix)}
	byWords := api.Parcel{Words: "acetowhite at 3 o'clock"}
	for _, c := range []struct {
		parcel    api.Parcel
		parameter string
		status    int
	}{
		{parcel: byChest, parameter: "kind=cervigram", status: http.StatusBadRequest},
		{parcel: byChest, parameter: "taken_at=iodine", status: http.StatusBadRequest},
		{parcel: byCervix, parameter: "kind=cervigram", status: http.StatusOK},
		{parcel: byCervix, parameter: "taken_at=iodine", status: http.StatusBadRequest},
		{parcel: byWords, parameter: "kind=cervigram", status: http.StatusOK},
		{parcel: byWords, parameter: "taken_at=iodine", status: http.StatusBadRequest},
	} {
		answer := a.Try("POST /search?"+c.parameter, akintest.JSON(t, c.parcel))
		if answer.Status != c.status {
			t.Errorf("%+v with %s: %d %s", c.parcel, c.parameter, answer.Status, answer.Body)
		}
	}

	for _, start := range [][]string{{byCervix.UID}, {"--words", byWords.Words}} {
		result := a.Command(append([]string{"search", "--taken-at", "iodine"}, start...)...)
		if result.Code == 0 || !strings.Contains(result.Stderr, "taken_at") {
			t.Errorf("the command with %q gives %+v", start, result)
		}
	}
}
