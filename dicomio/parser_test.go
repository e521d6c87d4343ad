package dicomio_test

import (
	"bytes"
	"compress/flate"
	"compress/zlib"
	"errors"
	"io"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/codec"
)

const explicit = dicomio.ExplicitLittleEndian

var private = tag.Tag{Group: 0x0009, Element: 0x1001}

func compressed(w io.WriteCloser, out *bytes.Buffer, parts ...string) string {
	for _, part := range parts {
		must(io.WriteString(w, part))
	}
	_ = w.Close()
	return out.String()
}

func deflated(parts ...string) string {
	var out bytes.Buffer
	return compressed(must(flate.NewWriter(&out, flate.BestSpeed)), &out, parts...)
}

// irregularFiles returns files that depart from the standard. Each names the patient Doe, which
// a parser finds only if it copes with the irregularity.
func irregularFiles() map[string][]byte {
	class := little(tag.SOPClassUID, "UI", "1.2\x00")
	name := little(tag.PatientName, "PN", "Doe ")
	implicitName := little(tag.PatientName, "", "Doe ")
	implicitBody := little(tag.SOPClassUID, "", "1.2\x00") + implicitName
	bigBody := big(tag.SOPClassUID, "UI", "1.2\x00") + big(tag.PatientName, "PN", "Doe ")
	sequence := tag.ReferencedStudySequence
	pixels := little(tag.PixelData, "OB", "ab")
	var buffer bytes.Buffer
	withZlibHeader := compressed(zlib.NewWriter(&buffer), &buffer, class, name)
	unclosedItem := opening(tag.Item, "") + class
	padding := little(tag.DataSetTrailingPadding, "OB", "\x00\x00")
	return map[string][]byte{
		"no preamble":                  rawFile(explicit, class, name)[128:],
		"no prefix":                    rawFile(explicit, class, name)[132:],
		"bare explicit":                []byte(class + name),
		"bare implicit":                []byte(implicitBody),
		"bare big endian":              []byte(bigBody),
		"bare, a private group first":  []byte(little(tag.Tag{Group: 3, Element: 0x10}, "", "ACME") + implicitBody),
		"a preamble but no meta":       []byte(strings.Repeat("\x00", 128) + "DICM" + implicitBody),
		"no transfer syntax":           rawFile("", bigBody),
		"implicit declared explicit":   rawFile(explicit, implicitBody),
		"explicit declared implicit":   rawFile(dicomio.ImplicitLittleEndian, class, name),
		"little declared big":          rawFile(dicomio.ExplicitBigEndian, class, name),
		"one implicit element":         rawFile(explicit, class, implicitName),
		"deflated":                     rawFile(dicomio.Deflated, deflated(class, name)),
		"deflated with a zlib header":  rawFile(dicomio.Deflated, withZlibHeader),
		"an odd length":                rawFile(explicit, little(tag.SOPClassUID, "UI", "1.2"), name),
		"NUL padding":                  rawFile(explicit, little(tag.PatientName, "PN", "Doe\x00")),
		"a known attribute as UN":      rawFile(explicit, little(tag.PatientName, "UN", "Doe ")),
		"out of order, and repeated":   rawFile(explicit, name, class, little(tag.PatientName, "PN", "Roe ")),
		"an implicit UN sequence":      rawFile(explicit, opening(private, "UN"), item(implicitBody), endSequence, name),
		"an explicit UN sequence":      rawFile(explicit, little(sequence, "UN", item(class)), name),
		"lengths and delimiters":       rawFile(explicit, little(sequence, "SQ", item(class+endItem)+endSequence), name),
		"no last item delimiter":       rawFile(explicit, opening(sequence, "SQ"), unclosedItem, endSequence, name),
		"a damaged private sequence":   rawFile(explicit, little(private, "SQ", big(tag.Item, "", class)), name),
		"zeros to fill a block":        rawFile(explicit, class, name, strings.Repeat("\x00", 101)),
		"one byte after the pixels":    rawFile(explicit, name, pixels, "\x00"),
		"junk after the pixels":        rawFile(explicit, name, pixels, "\r\n--boundary--\r\n"),
		"a delimiter after the pixels": rawFile(explicit, name, pixels, endSequence),
		"trailing padding":             rawFile(explicit, name, pixels, padding),
	}
}

func TestIrregularFilesAreRead(t *testing.T) {
	for fault, file := range irregularFiles() {
		o, err := dicomio.Parse(file)
		if err != nil || o.Text(tag.PatientName) != "Doe" {
			t.Errorf("%s: got %v, or the wrong name", fault, err)
		}
	}
}

func TestOtherFilesAreNotDICOM(t *testing.T) {
	for _, start := range []string{
		"",
		"\x89PNG\r\n\x1a\n",
		"\xff\xd8\xff\xe0",
		"file,code\n",
		"\x00\x00\x00\x18ftyp",
		"\x00\x00\x01\x00",
	} {
		for _, size := range []int{0, 500} {
			_, err := dicomio.Parse(append([]byte(start), make([]byte, size)...))
			if !errors.Is(err, dicomio.ErrNotDICOM) {
				t.Errorf("%q and %d zeros: got %v", start, size, err)
			}
		}
	}
}

func TestBadTextIsReportedForItsOwnAttribute(t *testing.T) {
	inner := little(tag.SpecificCharacterSet, "CS", "ISO_IR 144") + little(tag.CodeMeaning, "LO", "\xbb\xee")
	o := parse(t, rawFile(explicit,
		little(tag.SpecificCharacterSet, "CS", "ISO_IR 192"),
		little(tag.ProcedureCodeSequence, "SQ", item(inner)),
		little(tag.PatientName, "PN", "\xcd\xf5"),
		little(tag.PatientID, "LO", "é"),
		little(tag.OtherPatientIDsSequence, "SQ", item(little(tag.PatientID, "LO", "\xe9 ")))))
	got := o.Item(tag.ProcedureCodeSequence).Text(tag.CodeMeaning) + o.Text(tag.PatientID)
	if got != "Люé" {
		t.Errorf("an item's character set must hold within it, and only there: got %q", got)
	}
	err := o.TextError()
	if !is[codec.FormatError](err) || !strings.Contains(err.Error(), "PatientName") {
		t.Errorf("got %v", err)
	}
	if o.TextError(tag.PatientID, tag.ProcedureCodeSequence) != nil || o.TextError(tag.OtherPatientIDsSequence) == nil {
		t.Error("the error is not tied to its attribute")
	}
}

// wholeImages returns sound images that have sequences of both kinds, and an icon, before their pixels.
func wholeImages() map[string][]byte {
	icon := little(tag.Rows, "US", "\x09\x00") + opening(tag.PixelData, "OB") + item("") + item("icon") + endSequence
	before := little(tag.ContentSequence, "SQ", item(little(tag.CodeValue, "SH", "ab"))) +
		opening(tag.IconImageSequence, "SQ") + opening(tag.Item, "") + icon + endItem + endSequence
	native := rawImage(explicit, oneRow(3, 8), before, little(tag.PixelData, "OB", "abc\x00"))
	rlePixels := opening(tag.PixelData, "OB") + item("") + item(rleFrame("abc")) + endSequence
	return map[string][]byte{
		"native":   native,
		"deflated": rawFile(dicomio.Deflated, deflated(string(must(dicomio.Parse(native)).Body))),
		"RLE":      rawImage(dicomio.RLELossless, oneRow(3, 8), before, rlePixels),
	}
}

func TestACutAnywhereNeverGivesAnImage(t *testing.T) {
	for name, file := range wholeImages() {
		whole := parse(t, file)
		expectSamples(t, whole, 0, 'a', 'b', 'c')
		parsed := 0
		for cut := range file {
			o, err := dicomio.Parse(file[:cut])
			if err == nil {
				parsed++
				_, err = o.Display(0, 0)
			}
			const prefixEnd = 132 // the preamble and "DICM"
			unrecognisable := cut < prefixEnd && errors.Is(err, dicomio.ErrNotDICOM)
			if !is[codec.FormatError](err) && !errors.Is(err, dicomio.ErrNoPixels) && !unrecognisable {
				t.Errorf("%s, cut at %d of %d: got %v", name, cut, len(file), err)
			}
		}
		// Only a cut between top-level elements leaves a well-formed data set.
		if parsed >= len(whole.Tags()) {
			t.Errorf("%s: %d cuts were parsed, of a file with %d elements", name, parsed, len(whole.Tags()))
		}
	}
}

func TestACutAfterThePixelsIsNotTakenForJunk(t *testing.T) {
	image := wholeImages()["native"]
	padding := little(tag.DataSetTrailingPadding, "OB", "\x00\x00")
	for cut := 1; cut < len(padding); cut++ {
		_, err := dicomio.Parse(append(image, padding[:cut]...))
		if !is[codec.FormatError](err) {
			t.Errorf("with %d bytes of the last element: got %v", cut, err)
		}
	}
}

// allocated returns the bytes that f allocates.
func allocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestLimitsRefuseBeforeAllocating(t *testing.T) {
	nested := func(depth int) []byte {
		openings := strings.Repeat(opening(tag.ContentSequence, "SQ")+opening(tag.Item, ""), depth)
		return rawFile(explicit, openings, strings.Repeat(endItem+endSequence, depth))
	}
	parse(t, nested(dicomio.MaxDepth))
	// Flushed blocks do not refer to each other, so one can be repeated.
	var zeros bytes.Buffer
	w := must(flate.NewWriter(&zeros, flate.BestSpeed))
	must(w.Write(make([]byte, 1<<20)))
	_ = w.Flush()
	huge := attributes{tag.Rows: 65535, tag.Columns: 65535, tag.PixelData: []byte{0, 0}}
	manyFrames := attributes{tag.NumberOfFrames: 1<<31 - 1, tag.PixelData: []byte{0, 0}}
	manyValues := little(tag.LongCodeValue, "", strings.Repeat(`\`, dicomio.MaxValues))
	manyZeros := strings.Repeat(zeros.String(), dicomio.MaxInflatedSize>>20+1)
	for fault, c := range map[string]struct {
		file []byte
		is   func(error) bool
		mib  uint64 // the most that may be allocated
	}{
		"depth":            {nested(dicomio.MaxDepth + 1), is[codec.LimitError], 1},
		"pixels":           {fileWith(oneRow(1, 8), huge), is[codec.LimitError], 1},
		"frames":           {fileWith(oneRow(2, 8), manyFrames), is[codec.FormatError], 1},
		"a length":         {rawFile(explicit, opening(private, "OB")[:8], "\xfe\xff\xff\xff"), is[codec.FormatError], 1},
		"values":           {rawFile(explicit, manyValues), is[codec.LimitError], 1},
		"elements":         {rawFile(explicit, strings.Repeat(endItem, dicomio.MaxElements+1)), is[codec.LimitError], 1},
		"an inflated size": {rawFile(dicomio.Deflated, manyZeros), is[codec.LimitError], 160},
	} {
		var err error
		n := allocated(func() {
			var o *dicomio.Object
			o, err = dicomio.Parse(c.file)
			if err == nil {
				_, err = o.Display(0, 0)
			}
		})
		if !c.is(err) || n > c.mib<<20 {
			t.Errorf("%s: got %v after allocating %d bytes", fault, err, n)
		}
	}
}

func TestALargeDeflatedDataSetIsReadWhole(t *testing.T) {
	value := strings.Repeat("ab", 17<<20)
	o := parse(t, rawFile(dicomio.Deflated, deflated(little(private, "OB", value))))
	if string(o.Bytes(private)) != value {
		t.Error("the value differs")
	}
}

func TestAFileOverTheLimitIsRefusedUnread(t *testing.T) {
	path := save(t, "sparse.dcm", nil)
	if err := os.Truncate(path, dicomio.MaxObjectSize+1); err != nil {
		t.Fatal(err)
	}
	var err error
	n := allocated(func() { _, err = dicomio.ReadFile(path) })
	if !is[codec.LimitError](err) || !strings.Contains(err.Error(), path) || n > 1<<20 {
		t.Errorf("got %v after allocating %d bytes", err, n)
	}
}
