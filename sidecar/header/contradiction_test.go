package header

import (
	"strings"
	"testing"

	"example.com/akin/features/irma"
)

func TestOnlyRealContradictionsAreListed(t *testing.T) {
	labeller, err := NewLabeller([]Rule{{Match: "joelho", Code: "*-*-94"}})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		facts       Facts
		pixel, want string
	}{
		{Facts{BodyPartExamined: "Knee"}, "*-*-500", "BodyPartExamined Knee CHEST"},
		{Facts{BodyPartExamined: "KNEE", Laterality: irma.Left}, "*-*-922", "BodyPartExamined KNEE ANKLE"},
		{Facts{BodyPartExamined: "CLAVICLE"}, "*-*-514", "BodyPartExamined CLAVICLE RIB"},
		{Facts{BodyPartExamined: "HAND", Laterality: irma.Left}, "*-*-415", "Laterality L R"},
		{Facts{BodyPartExamined: "CHEST", ViewPosition: "PA"}, "*-127-500", "ViewPosition PA AP"},
		{Facts{BodyPartExamined: "HIP", ViewPosition: "AP"}, "*-2-31", "BodyPartExamined HIP CSPINE,ViewPosition AP LATERAL"},
		{Facts{AnatomicRegions: []irma.Concept{{Meaning: "Skull"}}}, "*-*-7", "AnatomicRegionSequence Skull ABDOMEN"},
		{Facts{BodyPartExamined: "CHEST", StudyDescription: "Joelho"}, "*-*-500", "Description Joelho CHEST"},

		{Facts{}, "1121-110-414-700", ""},
		{Facts{BodyPartExamined: "KNEE", ViewPosition: "AP", Laterality: irma.Left}, "", ""},
		{Facts{BodyPartExamined: "HAND", Laterality: irma.Left}, "*-*-411", ""},
		{Facts{BodyPartExamined: "FINGER"}, "*-*-414", ""},
		{Facts{BodyPartExamined: "CHEST"}, "*-*-516", ""},
		{Facts{BodyPartExamined: "LSPINE"}, "*-*-3", ""},
		{Facts{BodyPartExamined: "WRIST"}, "*-*-434", ""},
		{Facts{BodyPartExamined: "SINUS", ViewPosition: "PA"}, "*-430-213", ""},
		{Facts{BodyPartExamined: "HAND", ViewPosition: "AP"}, "*-110-414", ""},
		{Facts{ViewPosition: "LL"}, "*-230-942", ""},
		{Facts{BodyPartExamined: "CHEST", StudyDescription: "Joelho"}, "*-*-942", ""},
	} {
		pixel, err := irma.ParsePrefix(c.pixel)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, found := range Contradictions(c.facts, labeller.Label(c.facts), pixel) {
			got = append(got, found.Attribute+" "+found.Header+" "+found.Pixels)
		}
		if strings.Join(got, ",") != c.want {
			t.Errorf("%+v against %s: %q, want %q", c.facts, pixel, got, c.want)
		}
	}
}
