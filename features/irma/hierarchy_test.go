package irma

import (
	"strings"
	"testing"
)

func TestCrosswalkBranchesAsTheOfficialFileDoes(t *testing.T) {
	file := official(t)
	for _, a := range Axes {
		for prefix := range builtin.trees[a] {
			if got, want := builtin.trees[a].branches(prefix), file.trees[a].branches(prefix); got != want {
				t.Errorf("%s %q has %d children, want %d", a, prefix, got, want)
			}
		}
	}
}

func TestEveryImageCLEFClassAndItsTwinsHaveWords(t *testing.T) {
	for line := range strings.FieldsSeq(officialFile(t, "classes-2007.txt") + "\n" + officialFile(t, "classes-2008.txt")) {
		_, text, _ := strings.Cut(line, ";")
		class := MustParseCode(text)
		for _, c := range []Code{
			class,
			class.WithMedium(Digital).WithSide(Left).WithViewSide(on(Direction, "21")),
			class.WithSide(Right).WithViewSide(on(Direction, "22")),
		} {
			for _, a := range Axes {
				if _, ok := builtin.trees[a][strings.TrimRight(c.Stated(a), "0")]; !ok {
					t.Errorf("%s has no words for its %s", c, a)
				}
			}
			if _, ok := Site(c); !ok || BodyPart(c) == "" {
				t.Errorf("%s has no site", c)
			}
		}
	}
}

func TestMeaningSaysNoMoreThanIsStated(t *testing.T) {
	for value, want := range map[string]string{
		"414": "left hand", "41*": "hand", "410": "hand", "***": "unknown", "000": "unspecified",
		"21b": "facial bones (21b)", "z00": "anatomy z00",
	} {
		if got := Builtin().Meaning(Anatomy, value); got != want {
			t.Errorf("%s means %q, want %q", value, got, want)
		}
	}
}

const smallHierarchy = "\ufeff*** technique ***\r\n[0] none\r\n[1] rays\r\n[2] sound\r\n\t[20] none\r\n\t[21] echo\r\n\n" +
	"*** direction ***\n[0] none\n*** anatomy ***\n[0] none\n*** biosystem ***\n[0] none\n"

func TestHierarchyFileGivesWordsBeyondTheCrosswalk(t *testing.T) {
	h, err := ReadHierarchy(strings.NewReader(smallHierarchy))
	if err != nil {
		t.Fatal(err)
	}
	if got := h.Meaning(Technique, "2100"); got != "sound, echo" {
		t.Errorf("2100 means %q", got)
	}
}

func TestBrokenHierarchyFileNamesTheCause(t *testing.T) {
	for cause, text := range map[string]string{
		"no terms for the technique": "",
		"line 1: want a heading":     "file,code\n",
		"line 6: the technique term": strings.Replace(smallHierarchy, "[21]", "[22]", 1),
		"has no parent":              strings.Replace(smallHierarchy, "[21]", "[51]", 1),
		"comes twice":                smallHierarchy + "*** anatomy ***\n",
		"larger than":                smallHierarchy + strings.Repeat("\n", maxHierarchyBytes),
	} {
		if _, err := ReadHierarchy(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%v; want %q", err, cause)
		}
	}
}
