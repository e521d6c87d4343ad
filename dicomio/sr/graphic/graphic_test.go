package graphic_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/sr"
	"example.com/akin/dicomio/sr/graphic"
	"example.com/akin/internal/testrig"
)

func everything(graphic.Target) bool { return true }

func Example() {
	var image dicomio.Dataset
	for _, t := range []tag.Tag{tag.StudyInstanceUID, tag.SeriesInstanceUID, tag.SOPClassUID, tag.SOPInstanceUID} {
		image.Set(t, "1.2.3")
	}
	polyp := sr.PlanarGroup{
		Findings: sr.Findings{TrackingID: "polyp"},
		Region:   []sr.Point{{X: 1, Y: 1}, {X: 450.7, Y: 1}, {X: 5, Y: 9}},
	}
	report := sr.MeasurementReport[sr.PlanarGroup]{
		Title:    sr.ImagingMeasurementReport,
		Observer: sr.Person{Name: "Osei^Ama"},
		Groups:   []sr.PlanarGroup{polyp},
	}
	file, _ := sr.Document{Image: image, SeriesUID: "1.2.4", InstanceUID: "1.2.5", Content: report}.Encode()

	object, _ := dicomio.Parse(file)
	sheet, _ := graphic.Read(object, func(t graphic.Target) bool { return t.Instance == "1.2.3" })
	fmt.Println(sheet.Author, sheet.Marks[0].Labels, sheet.Marks[0].Points)
	// Output: Osei^Ama [polyp] [{1 1} {450.7 1} {5 9}]
}

func TestOtherProgramsObjectsAreRead(t *testing.T) {
	for name, wanted := range map[string][]graphic.Shape{
		"dcmjs/sample-sr.dcm":                            {graphic.Line, graphic.Line},
		"highdicom/sr_document_with_multiple_groups.dcm": {graphic.Outline, graphic.Outline},
		"highdicom/seg_image_cr_binary.dcm":              {graphic.Mask},
		"generated/dcmjs-sr.dcm":                         {graphic.Outline, graphic.Point},
		"generated/highdicom-sr.dcm":                     {graphic.Outline, graphic.Point},
		"generated/highdicom-color-pr.dcm":               {graphic.Outline, graphic.Point},
		"generated/highdicom-seg.dcm":                    {graphic.Mask},
	} {
		object, err := dicomio.ReadFile(filepath.Join(testrig.Data(t, "markings"), name))
		if err != nil {
			t.Fatal(err)
		}
		sheet, err := graphic.Read(object, everything)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		var shapes []graphic.Shape
		for _, m := range sheet.Marks {
			shapes = append(shapes, m.Shape)
			if m.Shape == graphic.Mask {
				mask, err := m.Pixels()
				if err != nil || !slices.Contains(mask.Pix, 0) || !slices.Contains(mask.Pix, 255) {
					t.Errorf("%s: the mask is all alike: %v", name, err)
				}
			}
		}
		if !slices.Equal(shapes, wanted) {
			t.Errorf("%s has the shapes %v, not %v", name, shapes, wanted)
		}
	}
}

func dataset(attributes map[tag.Tag]any) (ds dicomio.Dataset) {
	for t, value := range attributes {
		ds.Set(t, value)
	}
	return ds
}

// read encodes an object and reads its marks. Class is the end of the UID of a storage SOP class.
func read(t *testing.T, class string, attributes map[tag.Tag]any) (*graphic.Sheet, error) {
	attributes[tag.SOPClassUID] = "1.2.840.10008.5.1.4.1.1." + class
	attributes[tag.SOPInstanceUID] = "1.2"
	file, err := dicomio.Encode(dataset(attributes))
	if err != nil {
		t.Fatal(err)
	}
	object, err := dicomio.Parse(file)
	if err != nil {
		t.Fatal(err)
	}
	return graphic.Read(object, everything)
}

var reference = dataset(map[tag.Tag]any{tag.ReferencedSOPInstanceUID: "1.3"})

func TestDisplayUnitsAreNotTakenForPixels(t *testing.T) {
	state := map[tag.Tag]any{
		tag.DisplayedAreaSelectionSequence: dataset(map[tag.Tag]any{
			tag.DisplayedAreaTopLeftHandCorner: []int{101, 1}, tag.DisplayedAreaBottomRightHandCorner: []int{300, 100},
		}),
		tag.GraphicAnnotationSequence: dataset(map[tag.Tag]any{
			tag.ReferencedImageSequence: reference,
			tag.GraphicObjectSequence: dataset(map[tag.Tag]any{
				tag.GraphicAnnotationUnits: "DISPLAY",
				tag.GraphicType:            "CIRCLE",
				tag.GraphicData:            []float64{0.5, 0.5, 0.5, 0.75},
			}),
		}),
	}
	sheet, err := read(t, "11.2", state)
	if err != nil || sheet.Marks[0].Points[0] != (sr.Point{X: 225, Y: 50}) {
		t.Errorf("%+v, %v", sheet, err)
	}
	state[tag.ImageRotation] = 90
	if _, err := read(t, "11.2", state); err == nil {
		t.Error("a turned display is read as if it were upright")
	}
}

func TestAFaintFractionalSegmentIsNotStretchedIntoARegion(t *testing.T) {
	segment := dataset(map[tag.Tag]any{tag.SegmentNumber: 1, tag.SegmentAlgorithmType: "AUTOMATIC"})
	identification := dataset(map[tag.Tag]any{tag.ReferencedSegmentNumber: 1})
	frameGroups := dataset(map[tag.Tag]any{tag.SegmentIdentificationSequence: identification})
	for stored, wanted := range map[[2]byte][2]byte{{0, 100}: {0, 0}, {100, 200}: {0, 255}, {255, 255}: {255, 255}} {
		sheet, err := read(t, "66.4", map[tag.Tag]any{
			tag.Rows: 1, tag.Columns: 2, tag.BitsAllocated: 8, tag.BitsStored: 8, tag.HighBit: 7, tag.SamplesPerPixel: 1,
			tag.PhotometricInterpretation: "MONOCHROME2", tag.PixelData: stored[:], tag.MaximumFractionalValue: 255,
			tag.SourceImageSequence: reference, tag.SegmentSequence: segment,
			tag.PerFrameFunctionalGroupsSequence: frameGroups,
		})
		if err != nil {
			t.Fatal(err)
		}
		mask, err := sheet.Marks[0].Pixels()
		if err != nil || [2]byte(mask.Pix) != wanted || !sheet.Marks[0].Automatic {
			t.Errorf("%v gives %v, %v", stored, mask, err)
		}
	}
}
