package irma

import (
	"strings"
	"testing"
)

func TestEverydayNames(t *testing.T) {
	for code, want := range map[string]string{
		"1123-127-500-000": "Chest, Frontal AP",
		"1123-211-520-000": "Chest, Lateral",
		"1121-120-514-700": "Chest (Right Ribs), Frontal AP",
		"1121-110-416-700": "Left Hand (Finger), Frontal PA",
		"1121-220-954-700": "Right Femur (Thigh), Lateral",
		"1121-120-465-700": "Right Shoulder (AC Joint), Frontal AP",
		"1124-310-620-625": "Left Breast, Axial CC",
		"****-1**-94*-***": "Knee, Frontal",
		"****-4**-414-***": "Left Hand, Oblique",
		"****-4**-215-***": "Skull (Mandible), Oblique/Special",
		"****-4**-***-***": ", Oblique/Special",
		"1121-460-216-700": "Skull (TMJ), Other View",
		"1121-400-960-700": "Hip, Other View",
		"****-000-000-***": ", ",
	} {
		c := MustParseCode(code)
		if got := EverydayPart(c) + ", " + EverydayView(c); got != want {
			t.Errorf("%s is %q, want %q", code, got, want)
		}
	}
}

func TestABodyPartsWordNamesAllBelowItAndNothingElse(t *testing.T) {
	prefixes := map[string]string{
		"Skull": "2", "Spine": "3", "Hand": "41", "Wrist": "42", "Elbow": "44", "Shoulder": "46", "Chest": "5",
		"Abdomen": "7", "Pelvis": "8", "Foot": "91", "Ankle": "92", "Knee": "94", "Femur": "95", "Hip": "96",
	}
	for anatomy := range anatomies {
		name := EverydayPart(Unknown.WithAxis(Anatomy, anatomy))
		if anatomy != "" && name == "" {
			t.Errorf("%s has no name", anatomy)
		}
		for word, prefix := range prefixes {
			if strings.Contains(name, word) != strings.HasPrefix(anatomy, prefix) {
				t.Errorf("a search for %s is wrong about %s, %q", word, anatomy, name)
			}
		}
	}
}

func TestAViewThatCanOnlyBeObliqueIsCalledSo(t *testing.T) {
	foot := FromBodyPart("FOOT", NoSide).WithAxis(Direction, FromViewPosition("OBLIQUE").Axis(Direction))
	if got := Builtin().Describe(foot); got != "foot, oblique" {
		t.Errorf("%s is %q", foot, got)
	}
	if view, _ := View(foot); view.Value != "399182000" {
		t.Errorf("%s has the view %v", foot, view)
	}
	skull := foot.WithAxis(Anatomy, "200")
	if view, ok := View(skull); ok {
		t.Errorf("%s may be a Waters view, but has the view %v", skull, view)
	}
}
