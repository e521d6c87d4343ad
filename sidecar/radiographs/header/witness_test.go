package header

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/features/irma"
	"example.com/akin/sidecar/record"
)

func onAxis(axis irma.Axis, values ...string) []irma.Code {
	var codes []irma.Code
	for _, value := range values {
		codes = append(codes, irma.Unknown.WithAxis(axis, value))
	}
	return codes
}

func TestEachAttributeIsAWitness(t *testing.T) {
	var request, ds dicomio.Dataset
	request.Set(tag.RequestedProcedureDescription, "GENOU G face et profil")
	ds.Set(tag.RequestAttributesSequence, request)
	ds.Set(tag.BodyPartExamined, "P12")
	ds.Set(tag.ViewPosition, "LL")
	ds.Set(tag.ProcedureCodeSequence, coded("K7", "99X", "Knie Trauma"))
	labeller, err := NewLabeller([]Rule{{Match: "^p12$", Code: "*-*-94"}})
	if err != nil {
		t.Fatal(err)
	}
	want := []Witness{
		{Attribute: "BodyPartExamined", Text: "P12", Anatomy: onAxis(irma.Anatomy, "94"), Unknown: []string{"p12"}},
		{Attribute: "ViewPosition", Text: "LL", Views: onAxis(irma.Direction, "2")},
		{
			Attribute: "ProcedureCodeSequence",
			Text:      "Knie Trauma",
			Anatomy:   onAxis(irma.Anatomy, "940"),
			Unknown:   []string{"trauma", "99x:k7"},
			WholeExam: true,
		},
		{
			Attribute: "RequestedProcedureDescription",
			Text:      "GENOU G face et profil",
			Anatomy:   onAxis(irma.Anatomy, "940"),
			Views:     onAxis(irma.Direction, "1", "2"),
			Side:      irma.Left,
			WholeExam: true,
		},
	}
	if diff := cmp.Diff(want, labeller.Witnesses(Read(ds))); diff != "" {
		t.Error(diff)
	}
}

func TestALabelIsWhatAllWitnessesAgreeOn(t *testing.T) {
	for _, c := range []struct {
		header record.Header
		want   string
	}{
		{record.Header{SeriesDescription: "Knie links seitl."}, "****-2**-942-***"},
		{record.Header{StudyDescription: "Knee left AP and lateral"}, "****-***-940-***"},
		{record.Header{BodyPartExamined: "CHEST", SeriesDescription: "Hand PA"}, "****-11*-***-***"},
		{record.Header{BodyPartExamined: "CHEST", StudyDescription: "Hand"}, "****-***-***-***"},
		{record.Header{BodyPartExamined: "WRIST", StudyDescription: "Hand and wrist"}, "****-***-42*-***"},
		{record.Header{BodyPartExamined: "HIP", StudyDescription: "Pelvis"}, "****-***-96*-***"},
		{record.Header{BodyPartExamined: "SPINE", PerformedProcedure: "LWS"}, "****-***-330-***"},
		{record.Header{ViewPosition: "LL", StudyDescription: "Chest PA"}, "****-21*-500-***"},
		{record.Header{BodyPartExamined: "COLON"}, "****-***-7**-***"},
	} {
		if got := new(Labeller).Label(c.header).String(); got != c.want {
			t.Errorf("%+v gives %s, want %s", c.header, got, c.want)
		}
	}
}

func TestABodyPartIsContradictedEvenIfADescriptionDisputesIt(t *testing.T) {
	h := record.Header{BodyPartExamined: "CHEST", SeriesDescription: "Hand"}
	found := Contradictions(h, new(Labeller).Label(h), irma.Unknown.WithAxis(irma.Anatomy, "41"))
	if len(found) != 1 || found[0].Attribute != "BodyPartExamined" {
		t.Errorf("the contradictions are %+v", found)
	}
}

func TestWhatAnEarlierVersionDidNotKeepIsNoChange(t *testing.T) {
	var ds dicomio.Dataset
	ds.Set(tag.BodyPartExamined, "KNIE LINKS")
	ds.Set(tag.StationName, "ROOM1")
	ds.Set(tag.PerformedProcedureStepDescription, "Knie")
	ds.Set(tag.ProcedureCodeSequence, coded("K7", "99X", "Knie"))
	stored := record.Header{BodyPartExamined: "KNIE LINKS"}
	if Changed(stored, Read(ds)) {
		t.Error("the same object counts as changed")
	}
	stored = Read(ds)
	ds.Set(tag.PerformedProcedureStepDescription, "Hüfte")
	if !Changed(stored, Read(ds)) {
		t.Error("another procedure is no change")
	}
	if !Changed(record.Header{BodyPartExamined: "KNEE"}, record.Header{BodyPartExamined: "KNEE", Laterality: irma.Left}) {
		t.Error("a new side is no change")
	}
}

func TestBothSidesAreNoChangeToAHeaderThatWasStoredWithoutThem(t *testing.T) {
	var ds dicomio.Dataset
	ds.Set(tag.ImageLaterality, "B")
	if Changed(record.Header{}, Read(ds)) {
		t.Error("the same object counts as changed")
	}
}
