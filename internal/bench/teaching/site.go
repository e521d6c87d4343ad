package main

import (
	"bytes"
	"encoding/csv"
	"image"
	"image/draw"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/features/irma"
	"example.com/akin/internal/bench/rig"
	"example.com/akin/internal/phantom"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
)

// siteImage is a radiograph with a made-up header.
type siteImage struct {
	uid, fold string
	file      []byte
	// truth has its body part and its view.
	truth irma.Code
}

// handTerm starts the anatomy of every hand.
const handTerm = "41"

func (i siteImage) isHand() bool { return i.truth.Stated(irma.Anatomy) == handTerm }

// readSite wraps the images of a site's table as DICOM files, each of a patient of its own.
func readSite(t testing.TB, name string, handsAsChests bool) (images []siteImage) {
	path := filepath.Join(testrig.Data(t, "sites"), name+".csv")
	table, err := os.ReadFile(path)
	rig.Check(t, err)
	rows, err := csv.NewReader(bytes.NewReader(table)).ReadAll()
	rig.Check(t, err)

	for _, row := range rows[1:] {
		cell := func(column string) string { return row[slices.Index(rows[0], column)] }
		i := siteImage{fold: cell("fold")}
		i.truth = irma.Unknown.WithAxis(irma.Anatomy, cell("true_part")).WithAxis(irma.Direction, cell("true_view"))
		header := phantom.Options{
			PatientID:         filepath.Base(cell("file")),
			BodyPart:          cell("BodyPartExamined"),
			ViewPosition:      cell("ViewPosition"),
			SeriesDescription: cell("SeriesDescription"),
		}
		if handsAsChests && i.isHand() {
			header.BodyPart = "CHEST"
			header.SeriesDescription = ""
		}
		object := phantom.Wrap(readGrey(t, filepath.Join(filepath.Dir(path), cell("file"))), header)
		object.Set(tag.StationName, cell("StationName"))
		i.uid = akintest.UID(object)
		i.file = akintest.Encode(t, object)
		images = append(images, i)
	}
	return images
}

func readGrey(t testing.TB, path string) *image.Gray {
	file, err := os.ReadFile(path)
	rig.Check(t, err)
	picture, err := png.Decode(bytes.NewReader(file))
	rig.Check(t, err)
	grey := image.NewGray(picture.Bounds())
	draw.Draw(grey, grey.Rect, picture, image.Point{}, draw.Src)
	return grey
}
