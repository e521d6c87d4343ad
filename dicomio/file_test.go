package dicomio_test

import (
	"image"
	"math/rand/v2"
	"os"
	"reflect"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
)

// largeFile returns a file of two frames, each too large to be read from the file at once.
func largeFile(header attributes) []byte {
	const columns, rows = 701, 333
	random := rand.New(rand.NewPCG(3, 3))
	pixels := make([]uint16, 2*columns*rows)
	for i := range pixels {
		pixels[i] = uint16(i%columns*20 + i/columns*9 + random.IntN(500))
	}
	frames := attributes{tag.Rows: rows, tag.NumberOfFrames: 2, tag.PixelData: words(pixels...)}
	return fileWith(oneRow(columns, 16), frames, header)
}

func open(t *testing.T, path string) *os.File {
	f := must(os.Open(path))
	t.Cleanup(func() { f.Close() })
	return f
}

func TestPixelsLeftInTheirFileAreTheSame(t *testing.T) {
	for name, header := range map[string]attributes{
		"stretched": nil,
		"windowed":  {tag.WindowCenter: 9000, tag.WindowWidth: 12000, tag.PhotometricInterpretation: "MONOCHROME1"},
		"shifted":   {tag.BitsStored: 12, tag.HighBit: 15},
	} {
		explicit := save(t, "large.dcm", largeFile(header))
		for _, path := range []string{explicit, convert(t, "dcmconv +ti", explicit)} {
			whole := read(t, path)
			inPlace := dicomio.ParseInPlace(open(t, path))
			if inPlace == nil {
				t.Fatalf("%s: the pixels were not left in the file", name)
			}
			for frame := range 2 {
				sameValues := must(inPlace.Summarize(frame)).SHA256 == must(whole.Summarize(frame)).SHA256
				sameImage := reflect.DeepEqual(must(inPlace.Reduced(frame, 100)), must(whole.Reduced(frame, 100)))
				if !sameValues || !sameImage {
					t.Errorf("%s: frame %d differs", name, frame)
				}
			}
		}
	}
}

func TestASingleFrameIsTheSameFromItsFileAndIsRefusedOnceThatShrinks(t *testing.T) {
	file := largeFile(attributes{tag.NumberOfFrames: 1, tag.Rows: 666})
	path := save(t, "single.dcm", file)
	o := dicomio.ParseInPlace(open(t, path))
	if !reflect.DeepEqual(must(o.Reduced(0, 100)), must(parse(t, file).Reduced(0, 100))) {
		t.Error("the frame differs")
	}
	// The first cut lies within the last page of memory, and the second takes whole pages away.
	for _, size := range []int{len(file) - 2, 300_000} {
		if err := os.Truncate(path, int64(size)); err != nil {
			t.Fatal(err)
		}
		img, err := o.Reduced(0, 100)
		if err == nil || img != nil {
			t.Errorf("cut to %d bytes, the file gave an image", size)
		}
	}
}

func TestOnlyPlainPixelsAtTheVeryEndAreLeftInTheirFile(t *testing.T) {
	file := largeFile(nil)
	plain := save(t, "plain.dcm", file)
	for name, path := range map[string]string{
		"cut short":  save(t, "cut.dcm", file[:len(file)-2]),
		"a trailer":  save(t, "trailer.dcm", append(file, 0, 0)),
		"8 bits":     save(t, "bytes.dcm", largeFile(attributes{tag.BitsAllocated: 8})),
		"big-endian": convert(t, "dcmconv +tb", plain),
		"deflated":   convert(t, "dcmconv +td", plain),
		"RLE":        convert(t, "dcmcrle", plain),
	} {
		if dicomio.ParseInPlace(open(t, path)) != nil {
			t.Errorf("%s: the pixels were left in the file", name)
		}
	}
}

func TestAFileThatShrinksWhileItIsDecodedGivesNoImage(t *testing.T) {
	path := save(t, "large.dcm", largeFile(nil))
	o := dicomio.ParseInPlace(open(t, path))
	if err := os.Truncate(path, 300_000); err != nil {
		t.Fatal(err)
	}
	_, displayErr := o.Reduced(0, 100)
	_, summaryErr := o.Summarize(0)
	if displayErr == nil || summaryErr == nil {
		t.Errorf("the errors are %v and %v", displayErr, summaryErr)
	}
}

func TestReducedIsTheAreaMeanOfWhatIsDisplayed(t *testing.T) {
	o := parse(t, fileWith(oneRow(4, 16), attributes{tag.Rows: 2, tag.PixelData: words(0, 0, 255, 100, 0, 40, 200, 45)}))
	got := must(o.Reduced(0, 2)).(*image.Gray).Pix
	if !reflect.DeepEqual(got, []uint8{10, 150}) {
		t.Errorf("got %v", got)
	}
}
