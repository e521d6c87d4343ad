package record

import (
	"testing"

	"example.com/akin/features/irma"
)

func TestAHeaderIsAsWrongAsACorrectionShows(t *testing.T) {
	chest := irma.MustParseCode("****-***-500-***")
	hand := irma.MustParseCode("****-***-41*-***")
	saysHand := []Witness{{Attribute: "BodyPartExamined", Text: "HAND", Codes: []irma.Code{hand}}}
	disputed := &Tagging{
		Code:      chest,
		Witnesses: saysHand,
		Contradictions: []Contradiction{
			{Attribute: "BodyPartExamined", Header: "HAND", Pixels: "CHEST", Axis: irma.Anatomy},
		},
	}
	believed := &Tagging{Code: hand, Witnesses: saysHand}
	const handForChest = "BodyPartExamined|CHEST|HAND"

	for name, c := range map[string]struct {
		tagging    *Tagging
		correction *Correction
		want       Confusion
	}{
		"no model":                    {},
		"the model believes it":       {tagging: believed},
		"the model disputes it":       {tagging: disputed, want: handForChest},
		"a person upholds the model":  {tagging: disputed, correction: &Correction{Code: chest}, want: handForChest},
		"a person upholds the header": {tagging: disputed, correction: &Correction{Code: hand}},
		"a person overrules both":     {tagging: believed, correction: &Correction{Code: chest}, want: handForChest},
	} {
		i := Instance{Tagging: c.tagging, Correction: c.correction}
		i.Kind = Radiograph
		i.Header.BodyPartExamined = "HAND"
		if i.Confusion() != c.want || (i.Flaws() == WrongHeader) != (c.want != "") {
			t.Errorf("%s: the confusion is %q, and the flaws are %b", name, i.Confusion(), i.Flaws())
		}
	}
}
