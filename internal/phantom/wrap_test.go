package phantom

import (
	"bytes"
	"image"
	"image/draw"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/akin/dicomio"
	"example.com/akin/internal/testrig"
	"example.com/akin/sidecar/radiographs/header"
)

func encode(t *testing.T, img *image.Gray, o Options) []byte {
	t.Helper()
	file, err := dicomio.Encode(Wrap(img, o))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestWrappedImageDisplaysUnchanged(t *testing.T) {
	// The image has an odd number of pixels, and does not start at the origin.
	img := Draw(Kinds[0], 1).SubImage(image.Rect(3, 200, 304, 301)).(*image.Gray)
	want := image.NewGray(image.Rect(0, 0, 301, 101))
	draw.Draw(want, want.Rect, img, img.Rect.Min, draw.Src)
	for _, bits := range []int{0, 10, 12, 16} {
		for _, inverted := range []bool{false, true} {
			object, err := dicomio.Parse(encode(t, img, Options{BitsStored: bits, Monochrome1: inverted}))
			if err != nil {
				t.Fatal(err)
			}
			shown, err := object.Display(0, 0)
			if err != nil {
				t.Fatal(err)
			}
			if !bytes.Equal(shown.(*image.Gray).Pix, want.Pix) {
				t.Errorf("%d bits, MONOCHROME1 %v: the pixels changed", bits, inverted)
			}
		}
	}
}

func TestHeaderOfAKindAgreesWithItsCode(t *testing.T) {
	for _, kind := range Kinds {
		facts := header.Read(Wrap(image.NewGray(image.Rect(0, 0, 2, 2)), kind.Options()))
		label := new(header.Labeller).Label(facts)
		applied := header.Apply(kind.Code, facts)
		if applied != kind.Code || label.IsUnknown() || !kind.Code.Matches(label) {
			t.Errorf("%s is %s, but is labelled %s and recorded as %s", kind.Name, kind.Code, label, applied)
		}
	}
}

func TestWrappedImageIsValid(t *testing.T) {
	options := []Options{
		{},
		{BodyPart: "HAND"},
		{PatientName: "Müller^Jörg", PatientID: "7", StudyDate: "20240229", BitsStored: 12, Monochrome1: true},
	}
	for _, kind := range Kinds {
		options = append(options, kind.Options())
	}
	path := filepath.Join(t.TempDir(), "cr.dcm")
	for _, o := range options {
		if err := os.WriteFile(path, encode(t, image.NewGray(image.Rect(0, 0, 5, 3)), o), 0o600); err != nil {
			t.Fatal(err)
		}
		out := testrig.Run(t, "dciodvfy", "-new", path)
		if !strings.Contains(out, "CRImage") || strings.Contains(out, "Error") {
			t.Errorf("%+v:\n%s", o, out)
		}
	}
}
