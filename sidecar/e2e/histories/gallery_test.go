package histories

import (
	"encoding/csv"
	"fmt"
	"image"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/image/draw"

	cervix "example.com/akin/features/cervigram/phantom"
	"example.com/akin/internal/phantom"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
)

const (
	// side is the width and height of every picture. All have one size, so that only their pixels tell them apart.
	side = 64
	// picturesOfEachKind is more than one history can use.
	picturesOfEachKind = 48
	// reportThreshold lets the model report most phantoms, and none of the chequerboards.
	reportThreshold = 0.3
)

// gallery has the pixels that all histories draw on, and the model that tags them.
type gallery struct {
	modelPath   string
	radiographs []*image.Gray
	// modelCodes has the model's answer for each radiograph.
	modelCodes  []string
	photographs []*image.RGBA
}

func drawGallery(t *testing.T) *gallery {
	g := &gallery{modelPath: trainOnSmallPhantoms(t)}
	cervixPhantom, _ := cervix.New(1)
	subjects := []image.Image{chequerboard()}
	for _, kind := range phantom.Kinds {
		subjects = append(subjects, phantom.Draw(kind, 1))
	}

	bounds := image.Rect(0, 0, side, side)
	dir := t.TempDir()
	for n := range picturesOfEachKind {
		photograph := image.NewRGBA(bounds)
		drawNumbered(photograph, cervixPhantom, n)
		g.photographs = append(g.photographs, photograph)

		radiograph := image.NewGray(bounds)
		drawNumbered(radiograph, subjects[n%len(subjects)], n)
		g.radiographs = append(g.radiographs, radiograph)
		file := akintest.Encode(t, phantom.Wrap(radiograph, phantom.Options{}))
		testrig.WriteFile(t, dir, fmt.Sprintf("%03d.dcm", n), file)
	}

	table := akintest.Run(t, "annotate", "--model", g.modelPath, "--format", "csv", dir)
	rows, err := csv.NewReader(strings.NewReader(table)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	const codeColumn = 1
	for _, row := range rows[1:] {
		g.modelCodes = append(g.modelCodes, row[codeColumn])
	}
	return g
}

// trainOnSmallPhantoms returns the path of a model that tells the kinds of phantom apart at the gallery's size.
func trainOnSmallPhantoms(t *testing.T) string {
	const each = 3
	dir := t.TempDir()
	list := []string{"file,code,fold"}
	for _, kind := range phantom.Kinds {
		for n := range each {
			small := image.NewGray(image.Rect(0, 0, side, side))
			drawNumbered(small, phantom.Draw(kind, uint64(n)), len(list))
			name := fmt.Sprintf("%s-%d.png", kind.Name, n)
			testrig.WriteFile(t, dir, name, akintest.PNG(t, small))
			list = append(list, fmt.Sprintf("%s,%s,%d", name, kind.Code, n))
		}
	}
	labels := testrig.WriteFile(t, dir, "labels.csv", []byte(strings.Join(list, "\n")))
	path := filepath.Join(dir, "phantoms.akin")
	akintest.Run(t, "train", "--labels", labels, "--out", path, "--method", "relative-vector")
	return path
}

// drawNumbered draws a subject, with a number as a row of black and white squares in the corner. So two pictures of
// one subject differ plainly, and neither can pass for the other after a lossy compression.
func drawNumbered(to draw.Image, subject image.Image, number int) {
	const square, bits = 4, 6
	draw.ApproxBiLinear.Scale(to, to.Bounds(), subject, subject.Bounds(), draw.Src, nil)
	for bit := range bits {
		colour := image.Black
		if number>>bit&1 == 1 {
			colour = image.White
		}
		draw.Draw(to, image.Rect(bit*square, 0, (bit+1)*square, square), colour, image.Point{}, draw.Src)
	}
}

// chequerboard returns a picture of which the model is unsure.
func chequerboard() *image.Gray {
	const square = 5
	board := image.NewGray(image.Rect(0, 0, side, side))
	for y := range side {
		for x := range side {
			board.Pix[board.PixOffset(x, y)] = uint8(40 + 160*((x/square+y/square)%2))
		}
	}
	return board
}
