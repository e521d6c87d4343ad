package dicomio_test

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/internal/testrig"
)

func TestEveryKindOfValueSurvivesAFile(t *testing.T) {
	ds := datasetWith(identity, attributes{
		tag.ImageType: []string{"ORIGINAL", "", "ODD"}, tag.ImageComments: `  one\two`,
		tag.InstanceNumber: -7, tag.PixelSpacing: []float64{1.0 / 3, -1.234567890123e-100},
		tag.GraphicData: []float64{0.5, 2}, tag.SmallestImagePixelValue: -5, tag.LUTData: words(1, 2),
		tag.FloatPixelData: cells[float32](1.5), tag.ICCProfile: []byte{1, 2, 3},
		tag.ContentSequence: []dicomio.Dataset{{}, datasetWith(attributes{tag.LongCodeValue: "odd"})},
	})
	ds.Set(tag.AccessionNumber)
	ds.Set(tag.ReferencedStudySequence)
	file := must(dicomio.Encode(ds))
	o := parse(t, file)
	for what, c := range map[string]struct{ got, want any }{
		"several strings":   {o.Texts(tag.ImageType), []string{"ORIGINAL", "", "ODD"}},
		"long text":         {o.Text(tag.ImageComments), `  one\two`},
		"an integer string": {o.Ints(tag.InstanceNumber), []int{-7}},
		"decimal strings":   {o.Texts(tag.PixelSpacing), []string{"0.33333333333333", "-1.23456789e-100"}},
		"floats":            {o.Floats(tag.GraphicData), []float64{0.5, 2}},
		"a signed short":    {o.Ints(tag.SmallestImagePixelValue), []int{-5}},
		"words":             {o.Bytes(tag.LUTData), words(1, 2)},
		"float pixels":      {o.Bytes(tag.FloatPixelData), cells[float32](1.5)},
		"an odd length":     {o.Bytes(tag.ICCProfile), []byte{1, 2, 3, 0}},
		"a second item":     {o.Items(tag.ContentSequence)[1].Text(tag.LongCodeValue), "odd"},
		"an empty string":   {o.Has(tag.AccessionNumber), true},
		"an empty sequence": {o.Has(tag.ReferencedStudySequence), true},
		"an absent string":  {o.Has(tag.PatientID), false},
		"the file's UID":    {o.Meta.Text(tag.MediaStorageSOPInstanceUID), "1.2.3"},
	} {
		if diff := cmp.Diff(c.want, c.got); diff != "" {
			t.Errorf("%s: %s", what, diff)
		}
	}
	if again := must(dicomio.Encode(o.Dataset)); !bytes.Equal(again, file) {
		t.Error("reading and writing again changed the bytes")
	}
	out := testrig.Run(t, "dcmdump", save(t, "all.dcm", file))
	if strings.Contains(out, "W: ") {
		t.Errorf("dcmtk warns:\n%s", out)
	}
}

func TestNamesReachAnotherReaderAsTheSameText(t *testing.T) {
	for name, set := range map[string]string{"Doe^J": "ISO_IR 100", "Buc^Jérôme": "ISO_IR 100", "Wang=王^小東": "ISO_IR 192"} {
		// The name is nested, and both levels declare a set that no longer applies.
		stale := attributes{tag.SpecificCharacterSet: "ISO_IR 144"}
		file := fileWith(stale, attributes{tag.ContentSequence: datasetWith(stale, attributes{tag.PersonName: name})})
		o := parse(t, file)
		got := o.Item(tag.ContentSequence).Text(tag.PersonName)
		if got != name || o.Text(tag.SpecificCharacterSet) != set {
			t.Errorf("got %q in %s, want %q in %s", got, o.Text(tag.SpecificCharacterSet), name, set)
		}
		out := testrig.Run(t, "dcmdump", "+U8", save(t, "name.dcm", file))
		if !strings.Contains(out, "["+name+"]") {
			t.Errorf("dcmtk does not find %q:\n%s", name, out)
		}
	}
}

func TestAMistakeInSetFailsEncode(t *testing.T) {
	for _, mistake := range []attributes{
		{tag.Rows: "1"}, {tag.Rows: 65536}, {tag.Rows: -1}, {tag.Rows: 1.5}, {tag.Rows: nil},
		{tag.PatientName: 1}, {tag.PatientName: `a\b`}, {tag.PatientName: "\xff"}, {tag.Modality: "é"},
		{tag.InstanceNumber: 1 << 31}, {tag.SliceThickness: math.NaN()}, {tag.ContentSequence: "item"},
		{tag.TextValue: []string{"a", "b"}}, {tag.PixelData: "pixels"}, {tag.GraphicData: make([]float64, 1<<14)},
		{{Group: 0x0009, Element: 0x1001}: "private"},
	} {
		nested := attributes{tag.ContentSequence: datasetWith(mistake)}
		for bad := range mistake {
			_, err := dicomio.Encode(datasetWith(identity, nested))
			if err == nil || !strings.Contains(err.Error(), bad.String()) {
				t.Errorf("%s: got %v, want an error that names it", tag.DebugString(bad), err)
			}
		}
	}
	if _, err := dicomio.Encode(dicomio.Dataset{}); err == nil {
		t.Error("a file was made without UIDs")
	}
}

func TestAChangeToOneCopyNeverShowsInAnother(t *testing.T) {
	inner := datasetWith(attributes{tag.CodeValue: "kept"})
	original := datasetWith(attributes{tag.PatientID: "kept", tag.StudyID: "kept", tag.ContentSequence: inner})
	var copied dicomio.Dataset
	copied.Copy(original, tag.ContentSequence, tag.PatientName)
	assigned := original
	deep := copied.Item(tag.ContentSequence)
	assigned.Delete(tag.StudyID)
	assigned.Set(tag.PatientID, "changed")
	deep.Set(tag.CodeValue, "changed")
	inner.Set(tag.CodeValue, "changed")
	got := []string{
		original.Text(tag.PatientID),
		original.Text(tag.StudyID),
		copied.Item(tag.ContentSequence).Text(tag.CodeValue),
	}
	if !slices.Equal(got, []string{"kept", "kept", "kept"}) || len(copied.Tags()) != 1 {
		t.Errorf("got %q and %v", got, copied.Tags())
	}
}

func TestBadNumbersReadAsAbsent(t *testing.T) {
	for text, want := range map[string]string{
		" +12 ": "[12] 12 true", "3.0": "[3] 3 true", "1,5": "[1.5] 0 false", `4\x\5`: "[4] 4 true",
		"1A": "[] 0 false", "NaN": "[] 0 false", "1e999": "[] 0 false", "1e30": "[1e+30] 0 false", "": "[] 0 false",
	} {
		o := parse(t, rawFile(dicomio.ExplicitLittleEndian, little(tag.WindowCenter, "DS", text)))
		n, ok := o.Int(tag.WindowCenter)
		if got := fmt.Sprint(o.Floats(tag.WindowCenter), n, ok); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestDerivedUIDsAreStableAndDistinct(t *testing.T) {
	// Archives hold reports under these UIDs, so they may never change. The value is Python's uuid5.
	got := dicomio.DerivedUID("a", "b")
	if got != "2.25.16971717103787106307281170656839907518" {
		t.Errorf("got %s", got)
	}
	seen := map[string]bool{}
	for _, uid := range []string{
		dicomio.DerivedUID("a", "b"), dicomio.DerivedUID("ab"), dicomio.DerivedUID("ab", ""), dicomio.DerivedUID(),
		dicomio.NewUID(), dicomio.NewUID(),
	} {
		if seen[uid] || !dicomio.ValidUID(uid) {
			t.Errorf("%s is repeated or invalid", uid)
		}
		seen[uid] = true
	}
}

func TestAValidUIDIsSafeInAPath(t *testing.T) {
	for uid, want := range map[string]bool{
		"1.2.03..4": true, strings.Repeat("1", 64): true, strings.Repeat("1", 65): false,
		"": false, ".": false, "..": false, "1/2": false, "1.2\x00": false, "1.a.2": false,
	} {
		if dicomio.ValidUID(uid) != want {
			t.Errorf("ValidUID(%q) is %t", uid, !want)
		}
	}
}
