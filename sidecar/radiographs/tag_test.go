package radiographs_test

import (
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/features/irma"
	"example.com/akin/features/witness"
	"example.com/akin/sidecar/radiographs"
	"example.com/akin/sidecar/radiographs/header"
	"example.com/akin/sidecar/record"
)

// attributes are the values of a DICOM header.
type attributes map[tag.Tag]string

// weigh returns the tagging of an image whose pixels are sure of a code.
func weigh(pixelCode string, values attributes, taught irma.Code) *record.Tagging {
	const sure = 0.99
	code := irma.MustParseCode(pixelCode)
	judgement := record.Judgement{Code: code, Evident: code, Confidence: sure, Axes: [4]float64{sure, sure, sure, sure}}
	var object dicomio.Dataset
	for attribute, value := range values {
		object.Set(attribute, value)
	}
	unweighed := record.Tagging{Judgement: &judgement}
	return radiographs.Weigh(unweighed, header.Read(object), taught, new(witness.Trust), new(header.Labeller))
}

func TestATagHasASideOnlyIfTheHeaderAgreesOnIt(t *testing.T) {
	for _, c := range []struct {
		ofImage, ofSeries, series, study string
		want                             irma.Side
	}{
		{ofImage: "L", series: "Knee AP", want: irma.Left},
		{series: "Knee right", want: irma.Right},
		{ofImage: "L", series: "Knees bilateral", want: irma.Left},
		{ofImage: "L", study: "Knee right", want: irma.Left},
		{ofImage: "U", series: "Knee right", want: irma.Right},
		{ofImage: "L", series: "Knee right"},
		{ofImage: "L", ofSeries: "R", series: "Knee right"},
		{ofImage: "B", series: "Knee right"},
	} {
		values := attributes{
			tag.BodyPartExamined:  "KNEE",
			tag.ImageLaterality:   c.ofImage,
			tag.Laterality:        c.ofSeries,
			tag.SeriesDescription: c.series,
			tag.StudyDescription:  c.study,
		}
		got := weigh(eitherKnee, values, irma.Unknown).Code
		if got.Side() != c.want {
			t.Errorf("%+v gives %s", c, got)
		}
	}
}

func TestALateralViewHasNoSideThatADescriptionDisputes(t *testing.T) {
	for description, want := range map[string]string{
		"Chest lateral":       "21",
		"Chest left lateral":  "21",
		"Chest right lateral": "2",
	} {
		values := attributes{tag.BodyPartExamined: "CHEST", tag.ViewPosition: "LL", tag.SeriesDescription: description}
		got := weigh("1113-2**-500-000", values, irma.Unknown).Code
		if got.Stated(irma.Direction) != want {
			t.Errorf("LL and %q give %s", description, got)
		}
	}
}

func TestATaughtImageKeepsTheSideOfItsHeader(t *testing.T) {
	values := attributes{tag.BodyPartExamined: "KNEE", tag.ImageLaterality: "L"}
	for taught, want := range map[string]string{"940": "942", "94*": "942", "941": "941"} {
		tagging := weigh(eitherKnee, values, irma.Unknown.WithAxis(irma.Anatomy, taught))
		got, _ := tagging.Sure(0.9)
		if got.Axis(irma.Anatomy) != want {
			t.Errorf("a left knee that was taught %s is %s", taught, got)
		}
	}
}
