package intake_test

import (
	"errors"
	"image"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/sr"
	"example.com/akin/features/cervigram"
	"example.com/akin/internal/phantom"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/outbox/report"
)

func square(left, top, side float64) cervigram.Polygon {
	right, bottom := left+side, top+side
	return cervigram.Polygon{{X: left, Y: top}, {X: right, Y: top}, {X: right, Y: bottom}, {X: left, Y: bottom}}
}

// reportOf returns the report that Akin writes of a marking on a blank photograph.
func reportOf(t *testing.T, marking cervigram.Marking) *dicomio.Object {
	t.Helper()
	photograph := image.NewRGBA(image.Rect(0, 0, 200, 200))
	subject, err := dicomio.Encode(sr.Subject(phantom.WrapPhotograph(photograph, phantom.Options{})))
	if err != nil {
		t.Fatal(err)
	}
	content, err := report.NewMarking("Doe^Jane", marking, photograph.Rect.Size(), report.OnlyFrame)
	if err != nil {
		t.Fatal(err)
	}
	parsedSubject, err := dicomio.Parse(subject)
	if err != nil {
		t.Fatal(err)
	}
	_, file, err := report.Write(parsedSubject.Dataset, content, report.Standard, report.Place{Number: 1}, report.Basis{})
	if err != nil {
		t.Fatal(err)
	}
	object, err := dicomio.Parse(file)
	if err != nil {
		t.Fatal(err)
	}
	return object
}

func TestAReportedMarkingIsReadBackUnchanged(t *testing.T) {
	marking := cervigram.Marking{
		OS:          &cervigram.Point{X: 100, Y: 100},
		AxisDegrees: 15,
		Cervix:      square(10, 10, 180),
		Regions: []cervigram.Region{
			{Type: cervigram.Other, Polygon: square(120, 40, 40), Holes: []cervigram.Polygon{square(130, 50, 10)}},
		},
	}
	object := reportOf(t, marking)

	drawings, err := intake.Drawings(object, func(string) bool { return true })
	if err != nil || len(drawings) != 1 {
		t.Fatalf("%d drawings: %v", len(drawings), err)
	}
	if diff := cmp.Diff(&marking, drawings[0].Marking); diff != "" {
		t.Error(diff)
	}

	_, err = intake.Drawings(object, func(string) bool { return false })
	if !errors.Is(err, intake.ErrMarksNothing) {
		t.Errorf("a report about an unwanted image gives %v", err)
	}
}
