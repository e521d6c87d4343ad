package header

import (
	"strings"
	"testing"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/record"
)

func TestOnlyRealContradictionsAreListed(t *testing.T) {
	labeller, err := NewLabeller([]Rule{{Match: "joelho", Code: "*-*-94"}})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		header      record.Header
		pixel, want string
	}{
		{record.Header{BodyPartExamined: "Knee"}, "*-*-500", "BodyPartExamined Knee CHEST"},
		{record.Header{BodyPartExamined: "KNEE", Laterality: irma.Left}, "*-*-922", "BodyPartExamined KNEE ANKLE"},
		{record.Header{BodyPartExamined: "CLAVICLE"}, "*-*-514", "BodyPartExamined CLAVICLE RIB"},
		{record.Header{BodyPartExamined: "HAND", Laterality: irma.Left}, "*-*-415", "Laterality L R"},
		{record.Header{BodyPartExamined: "CHEST", ViewPosition: "PA"}, "*-127-500", "ViewPosition PA AP"},
		{
			record.Header{BodyPartExamined: "HIP", ViewPosition: "AP"},
			"*-2-31",
			"BodyPartExamined HIP CSPINE,ViewPosition AP LATERAL",
		},
		{
			record.Header{AnatomicRegions: []irma.Concept{{Meaning: "Skull"}}},
			"*-*-7",
			"AnatomicRegionSequence Skull ABDOMEN",
		},
		{record.Header{BodyPartExamined: "CHEST", StudyDescription: "Joelho"}, "*-*-500", "Description Joelho CHEST"},

		{record.Header{}, "1121-110-414-700", ""},
		{record.Header{BodyPartExamined: "KNEE", ViewPosition: "AP", Laterality: irma.Left}, "", ""},
		{record.Header{BodyPartExamined: "HAND", Laterality: irma.Left}, "*-*-411", ""},
		{record.Header{BodyPartExamined: "FINGER"}, "*-*-414", ""},
		{record.Header{BodyPartExamined: "CHEST"}, "*-*-516", ""},
		{record.Header{BodyPartExamined: "LSPINE"}, "*-*-3", ""},
		{record.Header{BodyPartExamined: "WRIST"}, "*-*-434", ""},
		{record.Header{BodyPartExamined: "SINUS", ViewPosition: "PA"}, "*-430-213", ""},
		{record.Header{BodyPartExamined: "HAND", ViewPosition: "AP"}, "*-110-414", ""},
		{record.Header{ViewPosition: "LL"}, "*-230-942", ""},
		{record.Header{BodyPartExamined: "CHEST", StudyDescription: "Joelho"}, "*-*-942", ""},
	} {
		pixel, err := irma.ParsePrefix(c.pixel)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, found := range Contradictions(c.header, labeller.Label(c.header), pixel) {
			got = append(got, found.Attribute+" "+found.Header+" "+found.Pixels)
		}
		if strings.Join(got, ",") != c.want {
			t.Errorf("%+v against %s: %q, want %q", c.header, pixel, got, c.want)
		}
	}
}
