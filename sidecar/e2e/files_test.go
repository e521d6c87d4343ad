package e2e

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/internal/phantom"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/radiographs/evaluation"
)

func TestAnnotateGoesOnPastABadFile(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	model := akintest.PhantomModel(t)
	whole := akintest.Encode(t, akintest.Phantom(hand, 1))
	ct := akintest.Phantom(hand, 2)
	ct.Set(tag.SOPClassUID, "1.2.840.10008.5.1.4.1.1.2")
	good := []string{
		testrig.WriteFile(t, dir, "a hand, left.dcm", whole),
		testrig.WriteFile(t, dir, "hand.png", akintest.PNG(t, phantom.Draw(phantom.Kinds[hand], 1))),
	}
	bad := map[string]string{
		testrig.WriteFile(t, dir, "short.dcm", whole[:len(whole)/2]): "broken",
		testrig.WriteFile(t, dir, "notes.txt", []byte("some notes")): "not a DICOM, PNG or JPEG",
		testrig.WriteFile(t, dir, "ct.dcm", akintest.Encode(t, ct)):  "CT Image",
		filepath.Join(dir, "absent.dcm"):                             "no such file",
	}
	args := []string{"annotate", good[0], "--model", model, "--format", "csv"}
	for path := range bad {
		args = append(args, path)
	}
	result := akintest.Command(t, append(args, good[1])...)
	rows := readCSV(t, result.Stdout)
	if result.Code != 3 || len(rows) != 3 || strings.Join(rows[0][:3], ",") != "file,code,confidence" {
		t.Fatalf("got %+v", result)
	}
	for n, path := range good {
		if rows[n+1][0] != path || rows[n+1][1] != phantom.Kinds[hand].Code.String() {
			t.Errorf("got %q", rows[n+1])
		}
	}
	for path, cause := range bad {
		_, after, _ := strings.Cut(result.Stderr, path+": ")
		line, _, _ := strings.Cut(after, "\n")
		if !strings.Contains(line, cause) {
			t.Errorf("%s: want %q in\n%s", path, cause, result.Stderr)
		}
	}
}

func TestReportTakesTheSideFromTheHeaderAlone(t *testing.T) {
	t.Parallel()
	model := akintest.PhantomModel(t) // It knows left hands only.
	for laterality, want := range map[string]string{"L": "414", "R": "415", "": "41*"} {
		dir := t.TempDir()
		img := akintest.Phantom(hand, 1)
		img.Set(tag.ImageLaterality, laterality)
		path := testrig.WriteFile(t, dir, "hand.dcm", akintest.Encode(t, img))
		reports := filepath.Join(dir, "sr")
		args := []string{"annotate", "--model", model, "--sr", reports, "--report-threshold", "0", "--format", "csv", path}
		out := akintest.Run(t, args...)
		row := readCSV(t, out)[1]
		file, err := os.ReadFile(row[len(row)-1])
		if err != nil {
			t.Fatal(err)
		}
		got := akintest.CodeValue(akintest.Parse(t, file), "IRMA")
		if got[9:12] != want || row[1][9:12] != "414" {
			t.Errorf("laterality %q: printed %s, and reported %s; want %s", laterality, row[1], got, want)
		}
	}
}

func TestExitCodesTellUsageFromFailure(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	list := testrig.WriteFile(t, dir, "labels.csv", []byte("file,code\nlabels.csv,1121-12x\n"))
	for _, c := range []struct {
		args string
		code int
		want string
	}{
		{"tarin", 2, "train"},
		{"train", 2, "labels"},
		{"model rollback", 2, "rollback"},
		{"inspect --format xml a", 2, "table, json or csv"},
		{"train --labels " + list + " --out m --method svm", 2, "relative-vector"},
		{"train --encoder none --labels " + list + " --out " + list, 2, "is not a model"},
		{"train --encoder none --labels " + list + " --out " + dir + "/m", 1, "line 2"},
		{"annotate --model " + list + " a", 1, "not an Akin model"},
		{"inspect " + list, 1, "not a DICOM file"},
		{"status --data " + dir + "/none", 1, "holds no catalogue"},
	} {
		got := akintest.Command(t, strings.Fields(c.args)...)
		if got.Code != c.code || !strings.Contains(got.Stderr, c.want) || got.Stdout != "" {
			t.Errorf("%s: got %+v, want %d and %q", c.args, got, c.code, c.want)
		}
	}
}

func TestEvaluateScoresFoldsModelsAndTwoLists(t *testing.T) {
	t.Parallel()
	list := akintest.PhantomLabels(t, 3)
	page := filepath.Join(t.TempDir(), "evaluation.html")
	for _, how := range [][]string{
		{"--method", "relative-vector", "--report", page},
		{"--method", "relative-vector", "--train", list},
		{"--model", akintest.PhantomModel(t)},
	} {
		args := append([]string{"evaluate", "--labels", list, "--format", "json"}, how...)
		got := akintest.Decode[evaluation.Report](t, akintest.Run(t, args...))
		if got.Images != 3*len(phantom.Kinds) || got.Exact < 0.8 {
			t.Errorf("%v: %d images, %.2f exact", how, got.Images, got.Exact)
		}
	}
	html, err := os.ReadFile(page)
	if err != nil || !bytes.Contains(html, []byte("<svg")) {
		t.Errorf("the page has no plot: %v", err)
	}
}

func TestInspectPrintsTheFixedNames(t *testing.T) {
	out := akintest.Run(t, "inspect", testrig.Data(t, "dicom", "chrH31.dcm"), "--format", "json")
	got := akintest.Decode[map[string]any](t, out)
	pixels := got["pixels"].(map[string]any)
	rightText := got["patient_name"] == "Yamada^Tarou=山田^太郎=やまだ^たろう" && got["transfer_syntax"] == "1.2.840.10008.1.2.1"
	rightSize := got["rows"] == 32.0 && got["columns"] == 32.0 && got["frames"] == 1.0
	rightPixels := pixels["max"].([]any)[0] == 255.0 && strings.HasPrefix(pixels["sha256"].(string), "159136a5")
	if !rightText || !rightSize || !rightPixels {
		t.Errorf("got %v", got)
	}
}
