package atlas

import (
	"bytes"
	"image/png"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/akin/features/cervigram"
	"example.com/akin/internal/phantom"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

const atlasTable = `My atlas

File;Patient ID;Visit;Date;Stage;Histology;HPV;Swede;Margin;Marking
1.jpg;007;1;31.1.2024;acetic acid;CIN II;16;7;sharp;lesion.json
2.jpg;007;1,0;;iodine;;;;;
3.jpg;007;2;2024-06-01;acetic acid;CIN3;negative;9;;lesion.json
4.jpg;B;1;2024-02-01;` + "Acetic\u00a0acid" + `;CIN1;NA;2;;lesion.json
`

func importedAtlas(t *testing.T) *atlas {
	a := newAtlas(t, 4)
	a.write("lesion.json", []byte(lesion))
	a.Run("import", "--table", a.table(atlasTable))
	return a
}

func TestATableGivesPhotographsTheirPatientsAndVisits(t *testing.T) {
	a := importedAtlas(t)
	got := a.records()
	first, second, later := got["1.jpg"], got["2.jpg"], got["3.jpg"]
	sameVisit := second.StudyInstanceUID == first.StudyInstanceUID && second.StudyDate == "2024-01-31"
	if second.Patient.ID != "007" || !sameVisit || later.StudyInstanceUID == first.StudyInstanceUID {
		t.Errorf("the visits are wrong: %+v", second.Summary)
	}
	if second.Cervigram.Stage != "iodine" || second.Cervigram.Findings.Histology != "CIN2" {
		t.Errorf("the second photograph has %+v", second.Cervigram)
	}
	if first.Findings["margin"].Category != "sharp" || len(onlyMarking(t, first).Regions) != 1 {
		t.Errorf("the first photograph has %+v", first.Findings)
	}
	for _, query := range []string{first.SOPInstanceUID, first.Source} {
		found := akintest.RunJSON[api.Results](a.Akin, "search", query, "--marking", lesion)
		if len(found.Results) != 1 || found.Results[0].Patient.ID != "B" {
			t.Errorf("the search with %s finds %+v", query, found.Results)
		}
	}
}

func TestImportingAgainChangesNothingAndKeepsLaterEdits(t *testing.T) {
	a := importedAtlas(t)
	a.Run("mark", a.records()["1.jpg"].SOPInstanceUID, "--marking", otherLesion)
	before := a.records()
	a.Run("import", "--table", a.table(atlasTable))
	a.Run("import", "--cervigram", a.folder)
	if difference := cmp.Diff(before, a.records()); difference != "" {
		t.Error(difference)
	}
}

func TestImportingAgainWithAStageKeepsAPersonsOtherStage(t *testing.T) {
	a := newAtlas(t, 1)
	importAgain := func() { a.Run("import", "--cervigram", "--taken-at", "saline", a.folder) }
	importAgain()
	a.Run("mark", a.records()["1.jpg"].SOPInstanceUID, "--stage", "iodine")
	importAgain()
	if stage := a.records()["1.jpg"].Cervigram.Stage; stage != "iodine" {
		t.Errorf("the stage is %s again", stage)
	}
}

func TestATableFilesPicturesThatWereImportedWithoutOneAndKeepsTheirWork(t *testing.T) {
	a := newAtlas(t, 3)
	a.write("1.json", []byte(lesion))
	a.Run("import", "--cervigram", a.folder)
	const findings = "file,histology,hpv,note,margin\n1.jpg,CIN2,,First,sharp\n2.jpg,,16,Second,\n3.jpg,CIN3,,,\n"
	a.Run("findings", a.table(findings))

	for _, patient := range []string{"misspelt", "A"} {
		a.Run("import", "--cervigram", "--table", a.table(
			"file,patient,visit\n1.jpg,"+patient+",1\n2.jpg,"+patient+",1\n"))
		got := a.records("--patient", patient)
		for _, name := range []string{"1.jpg", "2.jpg"} {
			found := got[name].Cervigram.Findings
			hasBothNotes := strings.Contains(found.Note, "First") && strings.Contains(found.Note, "Second")
			if found.Histology != "CIN2" || found.HPV != "positive 16" || !hasBothNotes {
				t.Errorf("under %s, %s has %+v", patient, name, found)
			}
		}
		if got["1.jpg"].Findings["margin"].Category != "sharp" || len(onlyMarking(t, got["1.jpg"]).Regions) != 1 {
			t.Errorf("under %s, 1.jpg has %+v", patient, got["1.jpg"].Findings)
		}
	}

	result := a.Command("import", "--cervigram", "--table", a.table("file,patient,visit\n3.jpg,A,1\n"))
	got := a.records("--patient", "A")
	keptBoth := got["3.jpg"].Cervigram.Findings.Histology == "CIN3" && got["1.jpg"].Cervigram.Findings.Histology == "CIN2"
	if result.Code != 3 || !strings.Contains(result.Stderr, "another histology") || !keptBoth {
		t.Errorf("a picture with another histology than its visit: %+v", result)
	}
	a.Run("import", "--cervigram", "--table", a.table("file,patient,visit,histology\n1.jpg,A,1,CIN3\n3.jpg,A,1,\n"))
	got = a.records()
	if len(got) != 3 || got["3.jpg"].StudyInstanceUID != got["2.jpg"].StudyInstanceUID {
		t.Error("the picture stays apart although the table settles the histology")
	}
}

func TestAMisfiledPictureLeavesTheFindingsOfTheOtherPatient(t *testing.T) {
	a := importedAtlas(t)
	a.Run("import", "--cervigram", "--table", a.table("file,patient\n2.jpg,C\n"))
	got := a.records()
	if got["2.jpg"].Cervigram.Findings.Histology != "" || got["1.jpg"].Cervigram.Findings.Histology != "CIN2" {
		t.Errorf("the moved picture has %+v", got["2.jpg"].Cervigram.Findings)
	}
}

func TestOnePictureInTheFilesOfTwoPatientsStaysWithBoth(t *testing.T) {
	a := newAtlas(t, 1)
	a.write("copy.jpg", asJPEG(t, photograph(1, smallSize)))
	for range 2 {
		a.Run("import", "--cervigram", "--table", a.table("file,patient,swede\n1.jpg,A,7\ncopy.jpg,B,3\n"))
	}
	for name, patient := range map[string]string{"1.jpg": "A", "copy.jpg": "B"} {
		if got := a.records()[name]; got == nil || got.Patient.ID != patient {
			t.Errorf("%s is %+v", name, got)
		}
	}
	if got := a.records("--swede", "7"); len(got) != 1 || got["1.jpg"] == nil || a.Status().Images != 2 {
		t.Errorf("the score 7 is on %v", got)
	}
}

func TestATableGivesRadiographsTheirPatients(t *testing.T) {
	a := newAtlas(t, 0)
	var file bytes.Buffer
	if err := png.Encode(&file, phantom.Draw(phantom.Kinds[0], 1)); err != nil {
		t.Fatal(err)
	}
	a.write("knee.png", file.Bytes())
	a.write("other.dcm", akintest.Encode(t, akintest.Phantom(0, 2)))
	result := a.Command("import", "--table", a.table("file,patient,stage\nknee.png,K,IIb\nother.dcm,K,I\n"))
	got := a.records("--patient", "K", "--kind", "radiograph", "--finding", "stage=IIb")
	if len(got) != 1 || result.Code != 3 || !strings.Contains(result.Stderr, "header has another patient ID") {
		t.Errorf("got %v after %+v", got, result)
	}
}

func TestAFaultyTableImportsNothing(t *testing.T) {
	a := newAtlas(t, 2)
	for row, cause := range map[string]string{
		"3.jpg,A,1,,,":             "3.jpg does not exist",
		"2.jpg,,1,,,":              "needs its patient",
		"2.jpg,1.2E+11,1,,,":       "rounded",
		"2.jpg,A,2,01/02/2024,,":   "the day or the month",
		"2.jpg,A,1,2024-03-03,,":   "another date",
		"2.jpg,A,1,,CIN3,":         "another histology",
		"2.jpg,A,,31.1.2024,CIN3,": "another histology",
		"2.jpg,A,1,,,after dinner": "stage",
		"1.jpg,B,1,,,":             "the same file",
	} {
		table := "file,patient,visit,date,histology,stage\n1.jpg,A,1,2024-01-31,CIN2,iodine\n" + row
		result := a.Command("import", "--table", a.table(table))
		if result.Code != 1 || !strings.Contains(result.Stderr, "line 3: ") || !strings.Contains(result.Stderr, cause) {
			t.Errorf("%s: %+v", row, result)
		}
	}
	if images := a.Status().Images; images != 0 {
		t.Errorf("%d images are imported", images)
	}
}

// A version that ignored EXIF stored a file as this one stores the same file without the tag.
func TestAMarkingStaysOnItsTissueWhenItsPictureIsTurned(t *testing.T) {
	a := newAtlas(t, 1)
	a.write("1.json", []byte(lesion))
	a.Run("import", "--cervigram", a.folder)
	uid := a.records()["1.jpg"].SOPInstanceUID
	a.Run("findings", a.table("file,histology\n1.jpg,CIN2\n"))
	drafts := " /instances/" + uid + "/drafts"
	unfinished := &api.Draft{ID: "first", OpenOutline: [][2]float64{{120, 54}}, Tool: "lesion"}
	if answer := a.Try("POST"+drafts, akintest.JSON(t, api.DraftChange{Draft: unfinished})); answer.Status >= 300 {
		t.Fatalf("%d %s", answer.Status, answer.Body)
	}

	// These are the places of the lesion's first corner, which is at (120, 54) in the stored pixels.
	for _, turn := range []struct {
		orientation uint16
		corner      cervigram.Point
		clock       int
	}{
		{orientation: 6, corner: cervigram.Point{X: 74, Y: 120}, clock: 6},
		{orientation: 6, corner: cervigram.Point{X: 74, Y: 120}, clock: 6},
		{orientation: 2, corner: cervigram.Point{X: 72, Y: 54}, clock: 9},
	} {
		a.write("1.jpg", phantom.WithOrientation(asJPEG(t, photograph(1, smallSize)), turn.orientation))
		a.Run("import", "--cervigram", "--table", a.table("file,patient\n1.jpg,A\n"))
		got := a.Record(uid)
		corner := onlyMarking(t, &got).Regions[0].Polygon[0]
		clock := got.Cervigram.Markings[0].Regions[0].Clock
		if corner != turn.corner || clock != turn.clock || got.Cervigram.Findings.Histology != "CIN2" {
			t.Errorf("with the orientation %d, the corner is at %v and the lesion at %d", turn.orientation, corner, clock)
		}
		draft := akintest.Call[api.Drafts](a.Akin, "GET"+drafts, nil).Drafts[0]
		if want := [2]float64{turn.corner.X, turn.corner.Y}; draft.OpenOutline[0] != want {
			t.Errorf("with the orientation %d, the draft is at %v", turn.orientation, draft.OpenOutline)
		}
	}
	if images := a.Status().Images; images != 1 {
		t.Errorf("there are %d images", images)
	}
}

func TestCervigramsAreListedByTheirFindings(t *testing.T) {
	a := importedAtlas(t)
	for filters, want := range map[string]string{
		"--histology CIN2":                "1.jpg 2.jpg",
		"--histology CIN2+":               "1.jpg 2.jpg 3.jpg",
		"--histology AIS":                 "",
		"--hpv positive":                  "1.jpg 2.jpg",
		"--swede 8-10 --histology CIN2+":  "3.jpg",
		"--swede 0-7 --finding margin":    "1.jpg",
		"--swede 0-10 --kind radiograph":  "",
		"--hpv negative --histology CIN1": "",
	} {
		got := slices.Sorted(maps.Keys(a.records(strings.Fields(filters)...)))
		if strings.Join(got, " ") != want {
			t.Errorf("%s lists %v", filters, got)
		}
	}
}
