package irma

import (
	"slices"
	"testing"
)

func TestSiteAndViewFallBackToAnAncestor(t *testing.T) {
	for code, want := range map[string][2]string{
		"1121-127-722-400": {"Abdomen", "antero-posterior"},
		"1121-2**-417-700": {"Finger", "lateral"},
		"1121-211-514-700": {"Rib", "left lateral"},
		"1121-4**-51*-700": {"Chest", "oblique"},
		"1124-310-620-625": {"Breast", "cranio-caudal"},
		"****-***-***-***": {"", ""},
	} {
		site, hasSite := Site(MustParseCode(code))
		view, hasView := View(MustParseCode(code))
		got := [2]string{site.Meaning, view.Meaning}
		if got != want || hasSite != (want[0] != "") || hasView != (want[1] != "") {
			t.Errorf("%s gives %q, want %q", code, got, want)
		}
	}
}

func TestEveryNameOfALinkLeadsToItsTerm(t *testing.T) {
	for _, ls := range []links{sites, views} {
		for _, l := range slices.Concat(ls.implied, ls.equal) {
			if builtin.trees[ls.axis].covered(l.value) != l.value {
				t.Errorf("%s %s is no term", ls.axis, l.value)
			}
			for _, scheme := range []string{"", "SCT", "SRT", "SNM3"} {
				name := l.name(scheme)
				got := ls.code(scheme, name)
				if got.IsUnknown() != (name == "") || !Compatible(ls.axis, got, on(ls.axis, l.value)) {
					t.Errorf("%s %q gives %s, want %s", scheme, name, got, l.value)
				}
			}
		}
	}
}

func TestBodyPartComesBackOnEitherSide(t *testing.T) {
	for _, l := range sites.equal {
		for _, s := range []Side{Left, Right} {
			got := BodyPart(on(Anatomy, l.value).WithSide(s))
			if got != l.definedTerm {
				t.Errorf("%s on side %s is %s, want %s", l.value, s, got, l.definedTerm)
			}
		}
	}
}

func TestSideSurvivesItsConcept(t *testing.T) {
	for _, s := range []Side{NoSide, Left, Right} {
		c, hasConcept := s.Concept()
		back, ok := SideOf(c)
		if back != s || ok != hasConcept || hasConcept != (s != NoSide) {
			t.Errorf("side %q gives %v, then %q", s, c, back)
		}
	}
}
