package atlas

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/akin/features/cervigram"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

func readExported(t *testing.T, folder, name string) []byte {
	content, err := os.ReadFile(filepath.Join(folder, name))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func TestAnExportHasMasksAndCOCOInThePixelsOfItsPictures(t *testing.T) {
	a := newAtlas(t, 0)
	// The working copy has half this size, so the lesion of 20×20 with its hole of 4×4 becomes 10×10 and 2×2.
	large := a.write("large.jpg", asJPEG(t, photograph(1, image.Pt(2*cervigram.WorkingSide, 200))))
	marking := `{"os": [96, 64], "regions": [
		{"type": "acetowhite", "polygon": [[120, 54], [140, 54], [140, 74], [120, 74]],
			"holes": [[[124, 60], [128, 60], [128, 64], [124, 64]]]},
		{"type": "Ama's spot", "polygon": [[40, 54], [60, 54], [60, 74], [40, 74]]}]}`
	a.Run("import", large, "--marking", marking)
	folder := filepath.Join(t.TempDir(), "export")
	a.Run("export", "--markings", "--format", "jsonl", "--output", folder)

	row := akintest.Decode[api.CohortRow](t, readExported(t, folder, "cohort.jsonl"))
	mask, err := png.Decode(bytes.NewReader(readExported(t, folder, row.MaskFile)))
	if err != nil {
		t.Fatal(err)
	}
	const acetowhite, other = 1, 12
	pixels := mask.(*image.Paletted).Pix
	if bytes.Count(pixels, []byte{acetowhite}) != 96 || bytes.Count(pixels, []byte{other}) != 100 {
		t.Error("the mask has the wrong areas")
	}

	type coco struct {
		Images []struct {
			FileName      string `json:"file_name"`
			Width, Height int
		}
		Annotations []struct {
			Area float64
			BBox [4]float64
		}
	}
	got := akintest.Decode[coco](t, readExported(t, folder, "coco.json"))
	if got.Images[0].FileName != row.File || got.Images[0].Width != mask.Bounds().Dx() || got.Images[0].Height != 100 {
		t.Errorf("the images are %+v", got.Images)
	}
	if len(got.Annotations) != 2 || got.Annotations[0].BBox != [4]float64{60, 27, 10, 10} {
		t.Errorf("the annotations are %+v", got.Annotations)
	}
	if strings.Contains(string(readExported(t, folder, row.MarkingFile)), "ama") {
		t.Error("free text is exported under a pseudonym")
	}

	// The working copy must not take the place of the original, whose markings are in other pixels.
	if result := a.Command("import", "--cervigram", filepath.Join(folder, row.File)); result.Code == 0 {
		t.Errorf("the working copy is imported over its original: %+v", result)
	}
}

func TestAnExportImportsAgain(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "export")
	importedAtlas(t).Run("export", "--histology", "CIN2+", "--markings", "--with-findings", "margin", "-o", folder)
	elsewhere := newAtlas(t, 0)
	elsewhere.Run("import", "--table", filepath.Join(folder, "cohort.csv"))

	patients, studies := map[string]bool{}, map[string]bool{}
	for _, r := range elsewhere.records() {
		patients[r.Patient.ID] = true
		studies[r.StudyInstanceUID] = true
	}
	if len(patients) != 1 || len(studies) != 2 || patients["007"] {
		t.Errorf("the patients are %v, and the studies %v", patients, studies)
	}
	withMargin := elsewhere.records("--finding", "margin=sharp", "--histology", "CIN2", "--hpv", "16", "--swede", "7")
	if len(withMargin) != 1 {
		t.Fatalf("%d images have the findings", len(withMargin))
	}
	for _, r := range withMargin {
		hole := onlyMarking(t, r).Regions[0].Holes[0]
		if r.Cervigram.Stage != "acetic_acid" || hole[0] != (cervigram.Point{X: 125, Y: 60}) || len(r.Findings) != 4 {
			t.Errorf("the image has %+v and %+v", r.Cervigram, r.Findings)
		}
	}
}
