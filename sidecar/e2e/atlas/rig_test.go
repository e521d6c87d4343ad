package atlas

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"path/filepath"
	"testing"

	"golang.org/x/image/draw"

	"example.com/akin/features/cervigram"
	cervix "example.com/akin/features/cervigram/phantom"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

// smallSize is that of the photographs, which keeps the tests quick.
var smallSize = image.Pt(192, 128)

// lesion is a square at 3 o'clock, with a hole.
const lesion = `{"os": [96, 64], "regions": [{"type": "acetowhite",
	"polygon": [[120, 54], [140, 54], [140, 74], [120, 74]], "holes": [[[125, 60], [130, 60], [130, 65], [125, 65]]]}]}`

// otherLesion is a triangle at 9 o'clock.
const otherLesion = `{"os": [96, 64], "regions": [{"type": "Ama's spot", "polygon": [[40, 54], [70, 64], [40, 74]]}]}`

// fullPhotographs has the photograph of each seed that a test has asked for, since drawing one is slow.
var fullPhotographs = map[int]*image.RGBA{}

func photograph(seed int, size image.Point) *image.RGBA {
	if fullPhotographs[seed] == nil {
		fullPhotographs[seed], _ = cervix.New(uint64(seed))
	}
	full := fullPhotographs[seed]
	scaled := image.NewRGBA(image.Rectangle{Max: size})
	draw.ApproxBiLinear.Scale(scaled, scaled.Rect, full, full.Rect, draw.Src, nil)
	return scaled
}

func asJPEG(t *testing.T, picture image.Image) []byte {
	var file bytes.Buffer
	if err := jpeg.Encode(&file, picture, nil); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// atlas is a folder of photographs that are named 1.jpg, 2.jpg and so on, and an installation to import them into.
type atlas struct {
	*akintest.Akin
	t      *testing.T
	folder string
}

func newAtlas(t *testing.T, photographs int) *atlas {
	a := &atlas{Akin: akintest.Serve(t, ""), t: t, folder: t.TempDir()}
	for n := 1; n <= photographs; n++ {
		a.write(fmt.Sprint(n, ".jpg"), asJPEG(t, photograph(n, smallSize)))
	}
	return a
}

func (a *atlas) write(name string, content []byte) string {
	return testrig.WriteFile(a.t, a.folder, name, content)
}

// table writes a table beside the photographs, and returns its path.
func (a *atlas) table(content string) string { return a.write("table.csv", []byte(content)) }

// records returns the records of the images that pass some filters, by the name of their file.
func (a *atlas) records(filters ...string) map[string]*api.Record {
	byFile := map[string]*api.Record{}
	for _, r := range akintest.RunJSON[[]*api.Record](a.Akin, append([]string{"list"}, filters...)...) {
		byFile[filepath.Base(r.Source)] = r
	}
	return byFile
}

// onlyMarking returns the one marking that a record must have.
func onlyMarking(t *testing.T, r *api.Record) cervigram.Marking {
	t.Helper()
	if len(r.Cervigram.Markings) != 1 {
		t.Fatalf("%s has %d markings", r.Source, len(r.Cervigram.Markings))
	}
	return r.Cervigram.Markings[0].Outlines.Marking
}
