package cervigram

import (
	"bytes"
	"fmt"
	"mime/multipart"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/features/cervigram"
	cervix "example.com/akin/features/cervigram/phantom"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// lesion returns a marking with the os in the middle of the photograph, and one small acetowhite square.
func lesion(at cervigram.Point) cervigram.Marking {
	return cervigram.Marking{
		OS:      &cervigram.Point{X: 384, Y: 256},
		Regions: []cervigram.Region{{Type: cervigram.Acetowhite, Polygon: square(at, 30)}},
	}
}

var (
	atThree = lesion(cervigram.Point{X: 500, Y: 256})
	atNine  = lesion(cervigram.Point{X: 268, Y: 256})
	// bowTie is faulty, because its outline crosses itself.
	bowTie = cervigram.Marking{
		OS: atThree.OS,
		Regions: []cervigram.Region{
			{Polygon: cervigram.Polygon{{X: 9, Y: 9}, {X: 90, Y: 80}, {X: 90, Y: 9}, {X: 9, Y: 60}}},
		},
	}
)

func TestMarkingsFollowTheArchive(t *testing.T) {
	folder := t.TempDir()
	archive := fmt.Sprintf("[archives.main]\nkind = 'folder'\npath = '%s'\n", folder)
	a := akintest.Serve(t, archive+akintest.CervigramRule)
	img, _ := akintest.Cervigram(1)
	uid := akintest.UID(img)
	first := akintest.MarkingReport(t, img, "A", atThree, nil)
	stranger := img
	stranger.Set(tag.PatientID, "someone else")
	for name, file := range map[string][]byte{
		"first":        first,
		"faulty":       akintest.MarkingReport(t, img, "A", bowTie, first),
		"stranger":     akintest.MarkingReport(t, stranger, "B", atNine, nil),
		"radiograph's": akintest.MarkingReport(t, akintest.Phantom(0, 0), "C", atNine, nil),
	} {
		testrig.WriteFile(t, folder, name, file)
	}
	a.Await("main", "the markings", func(s api.ArchiveStatus) bool { return s.Skipped == 1 && s.Waiting == 0 })
	a.Stop()
	a.Start()
	image := testrig.WriteFile(t, folder, "image", akintest.Encode(t, img))
	if m := markings(t, a, uid, 1)[0]; m.Regions[0].Clock != 3 {
		t.Errorf("a faulty successor took the place of the marking that came before its image: %+v", m)
	}
	failures := a.Run("failures", "list")
	if !strings.Contains(failures, "cross") || !strings.Contains(failures, "another patient") {
		t.Errorf("the failures are:\n%s", failures)
	}

	// foundAt returns the condition that a search finds one lesion at an hour of the clock, or for 0 that it finds none.
	foundAt := func(clock int) func() bool {
		return func() bool {
			found := search(t, a, "--words", "acetowhite").Results
			if len(found) == 0 {
				return clock == 0
			}
			return len(found) == 1 && found[0].Cervigram.Markings[0].Regions[0].Clock == clock
		}
	}
	second := testrig.WriteFile(t, folder, "second", akintest.MarkingReport(t, img, "A", atNine, first))
	testrig.Eventually(t, "the successor alone", foundAt(9))
	_ = os.Remove(second)
	testrig.Eventually(t, "the predecessor to count again", foundAt(3))
	_ = os.Remove(image)
	testrig.Eventually(t, "the image to go", foundAt(0))

	a.Stop()
	db := must(store.Open(t.Context(), filepath.Join(a.Data(), "akin.db")))
	defer db.Close()
	for _, step := range []struct {
		before time.Time
		left   int
	}{
		{before: time.Now().Add(-time.Hour), left: 3},
		{before: time.Now(), left: 0},
	} {
		err := db.DeleteStrayDrawings(t.Context(), step.before)
		left := len(must(db.Drawings(t.Context(), record.DrawingSelection{Archive: "main"})))
		if left != step.left || err != nil {
			t.Errorf("%d drawings are kept, not %d: %v", left, step.left, err)
		}
	}
}

func TestTheFourFormsOfOneMarkingAgree(t *testing.T) {
	dir := testrig.Data(t, "markings")
	a := akintest.Install(t, "")
	a.Run("import", filepath.Join(dir, "generated", "highdicom-seg.dcm"))
	photograph := filepath.Join(dir, "generated", "sc.dcm")
	a.Run("import", photograph)
	uid := akintest.UID(must(dicomio.ReadFile(photograph)).Dataset)
	show := func() []api.Marking {
		return akintest.RunJSON[api.Record](a, "show", uid).Cervigram.Markings
	}
	if m := show()[0]; m.Landmark != "proposed" {
		t.Errorf("the os of a lone segmentation is %s", m.Landmark)
	}
	a.Run("import", dir)
	all := show()
	if len(all) != 4 || all[0].Landmark != "borrowed" {
		t.Fatalf("%d markings, and the segmentation's os is %s", len(all), all[0].Landmark)
	}
	reference := all[1].Outlines.Regions[0]
	inside := cervigram.Mask(cervix.Size, reference)
	for n, m := range all {
		osMoved := m.Outlines.OS.Distance(cervigram.Point{X: 389, Y: 236}) > 0
		if len(m.Regions) != 1 || osMoved || m.Regions[0].Clock != all[1].Regions[0].Clock {
			t.Fatalf("marking %d: %+v", n, m)
		}
		differing := 0
		for i, v := range cervigram.Mask(cervix.Size, m.Outlines.Regions...).Pix {
			if v != inside.Pix[i] {
				differing++
			}
		}
		region := m.Outlines.Regions[0]
		t.Logf("marking %d: %d points, %.0f px², %d pixels differ", n, len(region.Polygon), region.Area(), differing)
		// The first marking is traced from a segmentation's pixels, so it has other corners.
		otherCorners := n > 0 && !slices.Equal(region.Polygon, reference.Polygon)
		if otherCorners || differing > 6799/20 {
			t.Errorf("marking %d has another outline", n)
		}
	}
}

func importCervigram(t *testing.T, a *akintest.Akin, img dicomio.Dataset, args ...string) string {
	file := testrig.WriteFile(t, t.TempDir(), "image.dcm", akintest.Encode(t, img))
	a.Run(append([]string{"import", file}, args...)...)
	return akintest.UID(img)
}

func TestAFaultyMarkingLeavesTheEarlierOne(t *testing.T) {
	a := akintest.Serve(t, "")
	img, _ := akintest.Cervigram(1)
	uid := importCervigram(t, a, img, "--marking", asText(t, atThree), "--author", "administrator")
	straightLine := cervigram.Polygon{{X: 1, Y: 1}, {X: 2, Y: 2}, {X: 3, Y: 3}}
	for cause, m := range map[string]cervigram.Marking{
		"cross":         bowTie,
		"os is missing": {Regions: atNine.Regions},
		"outside":       lesion(cervigram.Point{X: 760, Y: 256}),
		"region 1":      {OS: atNine.OS, Regions: []cervigram.Region{{Polygon: straightLine}}},
	} {
		answer := a.Try("POST /instances/"+uid+"/markings", akintest.JSON(t, m))
		if answer.Status != http.StatusUnprocessableEntity || !bytes.Contains(answer.Body, []byte(cause)) {
			t.Errorf("%s: %d %s", cause, answer.Status, answer.Body)
		}
	}
	faulty := a.Command("mark", uid, "--marking", asText(t, bowTie), "--stage", "iodine")
	if faulty.Code == 0 || a.Record(uid).Cervigram.Stage != "unknown" {
		t.Error("the stage that came with a faulty marking was set")
	}
	misspelt := a.Command("mark", uid, "--marking", asText(t, atNine), "--stage", "iodin")
	if misspelt.Code == 0 {
		t.Error("a misspelt stage was taken")
	}
	if m := markings(t, a, uid, 1)[0]; m.Regions[0].Clock != 3 {
		t.Errorf("the marking is now %+v", m)
	}
}

func TestAuthorsCoexistAndOnlyTheGrantOpensCervigrams(t *testing.T) {
	a := akintest.Serve(t, "")
	img, _ := akintest.Cervigram(1)
	uid := importCervigram(t, a, img, "--cervigram")
	path := api.Prefix + "/instances/" + uid
	token := func(name string, grants ...string) string {
		holder := map[string]any{"name": name, "role": "annotator", "grants": append([]string{}, grants...)}
		return akintest.Call[struct{ Token string }](a, "POST /tokens", akintest.JSON(t, holder)).Token
	}
	ama := token("ama", "cervigrams")
	ben := token("ben", "cervigrams")
	outsider := token("outsider")
	a.As(ama, "POST "+path+"/markings", akintest.JSON(t, atThree))
	a.As(ben, "POST "+path+"/markings", akintest.JSON(t, atNine))
	amas := fmt.Sprint(path, "/markings/", markings(t, a, uid, 2)[0].ID)
	found := search(t, a, "--words", "acetowhite at 9").Results
	if len(found) != 1 || found[0].Cervigram.Markings[0].Author != "ben" {
		t.Errorf("a photograph with two markings is found as %+v", found)
	}
	for _, try := range []struct {
		token, route string
		body         []byte
		status       int
	}{
		{ben, "PUT " + amas, akintest.JSON(t, atNine), http.StatusForbidden},
		{ben, "DELETE " + amas, nil, http.StatusForbidden},
		{ben, "POST " + path + "/markings?author=ama", akintest.JSON(t, atNine), http.StatusForbidden},
		{outsider, "GET " + path, nil, http.StatusNotFound},
		{outsider, "GET " + path + "/similar", nil, http.StatusNotFound},
		{outsider, "GET " + path + "/proposal", nil, http.StatusForbidden},
		{outsider, "POST " + api.Prefix + "/search", []byte(`{"words":"acetowhite"}`), http.StatusForbidden},
		{outsider, "POST " + api.Prefix + "/search", akintest.Encode(t, img), http.StatusForbidden},
		{ama, "PUT " + amas, akintest.JSON(t, atNine), http.StatusOK},
		{a.Token, "DELETE " + amas, nil, http.StatusOK},
	} {
		if answer := a.As(try.token, try.route, try.body); answer.Status != try.status {
			t.Errorf("%s: %d, not %d: %.200s", try.route, answer.Status, try.status, answer.Body)
		}
	}
	if left := markings(t, a, uid, 1)[0]; left.Author != "ben" {
		t.Errorf("what is left is %+v", left)
	}
}

func TestStagesFindingsAndVisits(t *testing.T) {
	a := akintest.Serve(t, "")
	query, _ := akintest.Cervigram(1)
	add := func(seed int, stage string, attributes map[tag.Tag]string) string {
		img, _ := akintest.Cervigram(seed)
		for t, value := range attributes {
			img.Set(t, value)
		}
		return importCervigram(t, a, img, "--taken-at", stage, "--marking", asText(t, atThree))
	}
	uid := importCervigram(t, a, query, "--taken-at", "acetic acid", "--marking", asText(t, atThree))
	earlier := add(1, "acetic_acid", map[tag.Tag]string{tag.StudyDate: "20230101"})
	add(1, "acetic_acid", map[tag.Tag]string{tag.StudyDate: "20250101"})
	acid := add(2, "acetic_acid", map[tag.Tag]string{tag.StudyInstanceUID: "1.2.3"})
	findings := []byte(`{"histology":"cin II","hpv":"HPV 18, 16","swede_score":0}`)
	akintest.Call[api.Record](a, "PUT /instances/"+acid+"/findings", findings)
	iodine := add(3, "iodine", map[tag.Tag]string{tag.StudyInstanceUID: "1.2.3", tag.PatientID: "cervix-2"})

	for args, wanted := range map[string][]string{
		"":                     {acid},
		"--stage iodine":       {iodine},
		"--weights location=1": {acid, iodine},
		"--by look":            {acid},
		"--hpv negative":       nil,
		"--type blood":         nil,
		"--archive imported":   {acid},
		"--archive received":   nil,

		"--across-stages --histology CIN2 --hpv 16 --swede 0": {acid, iodine},
	} {
		found := uids(search(t, a, append(strings.Fields(args), uid)...))
		if !slices.Equal(found, wanted) {
			t.Errorf("%q finds %v, not %v", args, found, wanted)
		}
	}
	visits := akintest.Call[api.Visits](a, "GET /instances/"+uid+"/visits", nil).Visits
	if len(visits) != 1 || visits[0].Images[0].SOPInstanceUID != earlier {
		t.Errorf("the earlier visits are %+v", visits)
	}
	table := testrig.WriteFile(t, t.TempDir(), "findings.csv", []byte("file;histology\nimage.dcm;CIN3\n"))
	if result := a.Command("findings", table); !strings.Contains(result.Stderr, "different examinations") {
		t.Errorf("a file name that several patients share: %+v", result)
	}

	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	pixels, _ := cervix.New(2)
	part := must(form.CreateFormFile("image", "photograph.png"))
	must(part.Write(akintest.PNG(t, pixels)))
	_ = form.WriteField("marking", asText(t, atThree))
	_ = form.Close()
	answer := a.Try("POST /search?taken_at=iodine", body.Bytes(), "Content-Type", form.FormDataContentType())
	found := akintest.Decode[api.Results](t, answer.Body)
	if !slices.Equal(uids(found), []string{iodine}) || a.Settle("imported", 5).Images != 5 {
		t.Errorf("an uploaded region finds %.300s", answer.Body)
	}
}
