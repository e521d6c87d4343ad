package dicomio_test

import (
	"bytes"
	"errors"
	"image"
	"image/jpeg"
	"slices"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/codec"
)

// FuzzParse holds that any input gives a documented kind of error or a usable
// object, and that what Encode makes of such an object can be read again.
func FuzzParse(f *testing.F) {
	for _, files := range []map[string][]byte{irregularFiles(), wholeImages()} {
		for _, file := range files {
			f.Add(file)
		}
	}
	for _, c := range layouts() {
		f.Add(c.file[128:])
	}
	for _, c := range displays() {
		f.Add(c.file[128:])
	}
	var baseline bytes.Buffer
	if err := jpeg.Encode(&baseline, image.NewRGBA(image.Rect(0, 0, 9, 1)), nil); err != nil {
		f.Fatal(err)
	}
	header := datasetWith(identity, oneRow(9, 8), colour("YBR_FULL_422"), attributes{tag.NumberOfFrames: 2})
	stream := baseline.Bytes()
	f.Add(must(dicomio.EncodeCompressed(header, dicomio.JPEGBaseline, stream[:20], stream[20:], stream)))

	f.Fuzz(func(t *testing.T, file []byte) {
		check := func(err error) {
			isSentinel := errors.Is(err, dicomio.ErrNotDICOM) || errors.Is(err, dicomio.ErrNoPixels)
			isCodecError := is[codec.FormatError](err) || is[codec.UnsupportedError](err) || is[codec.LimitError](err)
			if err != nil && !isSentinel && !isCodecError {
				t.Fatalf("an error of no known kind: %v", err)
			}
		}
		o, err := dicomio.Parse(file)
		check(err)
		if err != nil {
			return
		}
		for _, minSide := range []int{1, 40} { // the second is enough for a thumbnail to come first
			_, err = o.Display(o.Frames()-1, minSide)
			check(err)
		}
		_, err = o.Summarize(0)
		check(err)

		encoded, err := dicomio.Encode(o.Dataset)
		if err != nil {
			return
		}
		again := parse(t, encoded)
		if o.TextError() == nil && !slices.Equal(again.Texts(tag.PatientName), o.Texts(tag.PatientName)) {
			t.Errorf("the name %q became %q", o.Texts(tag.PatientName), again.Texts(tag.PatientName))
		}
	})
}
