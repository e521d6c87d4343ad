package formats

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"image"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/image/draw"

	"example.com/akin/dicomio"
	cervix "example.com/akin/features/cervigram/phantom"
	"example.com/akin/internal/phantom"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/store"
)

var write = flag.String("write", "", "write a new folder of this name in testdata")

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// kinds are the phantoms that the stored models know.
var kinds = []int{0, 2, 3}

const perKind = 8

func radiograph(kind, seed int) dicomio.Dataset {
	k := phantom.Kinds[kind]
	full := phantom.Draw(k, uint64(seed))
	small := image.NewGray(image.Rectangle{Max: full.Rect.Max.Div(4)})
	draw.BiLinear.Scale(small, small.Rect, full, full.Rect, draw.Src, nil)
	options := k.Options()
	options.PatientID = fmt.Sprint("synthetic-", kind, "-", seed)
	options.PatientName = "Synthetic^Phantom"
	return phantom.Wrap(small, options)
}

// contents is what an installation holds that no later version may lose or change.
type contents struct {
	Images []string
	Models []string
	Tokens []string
}

func read(t *testing.T, a *akintest.Akin) (c contents) {
	for _, r := range akintest.Call[api.Records](a, "GET /instances?limit=500", nil).Instances {
		line := fmt.Sprint(r.Archive, " ", r.SOPInstanceUID, " ", r.Kind, " ", r.Patient)
		if r.Annotation != nil && r.Annotation.CorrectedBy != "" {
			line += fmt.Sprint(" corrected ", r.Code, " ", r.Annotation.CorrectedBy)
		}
		if r.Report != nil {
			line += fmt.Sprint(" report ", r.Report.SOPInstanceUID, " ", r.Report.Code, " ", r.Report.State)
		}
		for _, name := range slices.Sorted(maps.Keys(r.Findings)) {
			line += fmt.Sprintf(" %s %s", name, akintest.JSON(t, r.Findings[name]))
		}
		for _, collected := range r.Collections {
			line += fmt.Sprint(" in ", collected.Name, " ", collected.Note)
		}
		if r.Kind == "cervigram" {
			markings := a.Record(r.SOPInstanceUID).Cervigram.Markings
			if len(markings) != 1 {
				t.Fatalf("%d markings", len(markings))
			}
			line += fmt.Sprint(" marked by ", markings[0].Author, " ", markings[0].Outlines.Regions[0].Polygon)
			for _, draft := range akintest.Call[api.Drafts](a, "GET /instances/"+r.SOPInstanceUID+"/drafts", nil).Drafts {
				line += fmt.Sprint(" draft ", draft.OpenOutline)
			}
		}
		if a.As(a.Token, "GET "+r.Thumbnail, nil).Status != http.StatusOK {
			t.Errorf("%s has lost its working copy", r.SOPInstanceUID)
		}
		c.Images = append(c.Images, line)
	}
	for _, m := range akintest.Call[api.Models](a, "GET /models", nil).Models {
		c.Models = append(c.Models, fmt.Sprint(m.Version, m.Active, m.Approved))
	}
	rows := strings.Split(strings.TrimSpace(a.Run("token", "list", "--format", "csv")), "\n")
	for _, row := range rows[1:] {
		nameAndRole := strings.Split(row, ",")[:2]
		c.Tokens = append(c.Tokens, strings.Join(nameAndRole, " "))
	}
	return c
}

func TestEveryStoredFolderAndModelOpensWhole(t *testing.T) {
	versions, _ := filepath.Glob("testdata/*")
	if len(versions) == 0 {
		t.Fatal("there is nothing to open")
	}
	for _, version := range versions {
		t.Run(filepath.Base(version), func(t *testing.T) {
			a := akintest.Install(t, "[learning]\nautomatic = false")
			must(t, os.CopyFS(a.Data(), os.DirFS(filepath.Join(version, "data"))))
			db, err := store.Open(t.Context(), filepath.Join(a.Data(), store.FileName))
			must(t, err)
			heldOut, err := db.Judgements(t.Context(), "site-1")
			must(t, errors.Join(err, db.Close()))
			if len(heldOut) != len(kinds)*perKind {
				t.Errorf("%d held-out answers are left", len(heldOut))
			}
			a.Start()
			stored, err := os.ReadFile(filepath.Join(version, "contents.json"))
			must(t, err)
			if diff := cmp.Diff(akintest.Decode[contents](t, stored), read(t, a)); diff != "" {
				t.Error(diff)
			}
			status := a.Await("main", "the status", func(api.ArchiveStatus) bool { return true })
			if want := strings.Count(string(stored), " sent"); status.ReportsSent != want {
				t.Errorf("%d reports are counted as sent, want %d", status.ReportsSent, want)
			}
			for _, kind := range kinds {
				file := akintest.Encode(t, radiograph(kind, 99))
				want := phantom.Kinds[kind]
				found := akintest.Call[api.Results](a, "POST /search?k=1", file)
				foundSameKind := strings.HasPrefix(found.Results[0].Patient.ID, fmt.Sprint("synthetic-", kind))
				rightRegion := found.Annotation.PixelCode[9] == want.Code.String()[9]
				if !foundSameKind || !rightRegion {
					t.Errorf("%s: finds %s, and is tagged %s", want.Name, found.Results[0].Patient.ID, found.Annotation.PixelCode)
				}
				byBox := akintest.Call[api.Results](a, "POST /search?k=1&box=20,20,40,40", file).Results[0]
				if byBox.Box == nil || !strings.HasPrefix(byBox.Patient.ID, fmt.Sprint("synthetic-", kind)) {
					t.Errorf("%s: a box finds %s at %+v", want.Name, byBox.Patient.ID, byBox.Box)
				}
				for _, model := range []string{"default.akin", "relative-vector.akin"} {
					query := testrig.WriteFile(t, t.TempDir(), "query", file)
					out := akintest.Run(t, "annotate", "--model", filepath.Join(version, model), query)
					if !strings.Contains(out, want.Code.String()) {
						t.Errorf("%s, %s: %s", model, want.Name, out)
					}
				}
			}
		})
	}
}

func TestWrite(t *testing.T) {
	if *write == "" {
		t.Skip("only with -write")
	}
	out, err := filepath.Abs(filepath.Join("testdata", *write))
	must(t, err)
	must(t, os.MkdirAll(filepath.Dir(out), 0o755))
	must(t, os.Mkdir(out, 0o755))
	dir := t.TempDir()
	a := akintest.Serve(t, fmt.Sprintf(`[learning]
		automatic = false
		min_images = 20
		[archives.main]
		kind = 'folder'
		path = %q
		write_reports = true`, dir))
	list := "file,code\n"
	var last string
	for _, kind := range kinds {
		for seed := range perKind {
			img := radiograph(kind, seed)
			last = akintest.UID(img)
			path := testrig.WriteFile(t, dir, last, akintest.Encode(t, img))
			list += fmt.Sprintf("%s,%s\n", path, phantom.Kinds[kind].Code)
		}
	}
	a.Settle("main", perKind*len(kinds))
	a.Run("model", "train")
	a.Run("model", "approve")
	a.Run("correct", last, "1111-220-200-700", "--by", "Radiology QA")
	const findings = `{"image": {"grade": {"number": 2}}, "study": {"remark": {"text": "Seen again"}}}`
	akintest.Call[api.Record](a, "PATCH /instances/"+last+"/findings", []byte(findings))
	akintest.Call[api.Record](a, "PUT /instances/"+last+"/collections?collection=Teaching", []byte(`{"note": "Typical"}`))
	a.Run("token", "create", "viewer", "--role", "reader")
	for _, method := range []string{"default", "relative-vector"} {
		akintest.Run(t, "train", "--encoder", "none", "--method", method, "--out", filepath.Join(out, method+".akin"),
			"--labels", testrig.WriteFile(t, t.TempDir(), "labels.csv", []byte(list)))
	}

	// An import keeps the file's path, so give it a short one.
	t.Chdir(t.TempDir())
	photograph, marking := cervix.New(1)
	outline, err := json.Marshal(marking)
	must(t, err)
	testrig.WriteFile(t, ".", "marking.json", outline)
	testrig.WriteFile(t, ".", "synthetic.png", akintest.PNG(t, photograph))
	const atlas = "file,patient,date,histology,marking\nsynthetic.png,synthetic-cervix,2024-01-31,CIN2,marking.json\n"
	a.Run("import", "--cervigram", "--table", testrig.WriteFile(t, ".", "atlas.csv", []byte(atlas)))
	imported := akintest.Call[api.Records](a, "GET /instances?kind=cervigram", nil).Instances[0].SOPInstanceUID
	draft := &api.Draft{ID: "unfinished", OpenOutline: [][2]float64{{10, 20}, {30, 40}}, Tool: "lesion"}
	answer := a.Try("POST /instances/"+imported+"/drafts", akintest.JSON(t, api.DraftChange{Draft: draft}))
	if answer.Status >= http.StatusMultipleChoices {
		t.Fatalf("%d %s", answer.Status, answer.Body)
	}
	a.Settle("main", perKind*len(kinds))
	testrig.Eventually(t, "the tags", func() bool {
		records := akintest.Call[api.Records](a, "GET /instances?archive=main", nil).Instances
		return !slices.ContainsFunc(records, func(r *api.Record) bool { return r.Annotation == nil })
	})
	found, err := json.MarshalIndent(read(t, a), "", " ")
	must(t, err)
	testrig.WriteFile(t, out, "contents.json", found)
	a.Stop()
	for _, transient := range []string{"admin-token", "lock", "nats"} {
		must(t, os.RemoveAll(filepath.Join(a.Data(), transient)))
	}
	must(t, os.CopyFS(filepath.Join(out, "data"), os.DirFS(a.Data())))
}
