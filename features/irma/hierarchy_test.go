package irma

import (
	"strings"
	"testing"
)

func TestCrosswalkBranchesAsTheOfficialFileDoes(t *testing.T) {
	file := official(t)
	for _, a := range Axes {
		for prefix := range builtin.trees[a] {
			got, want := builtin.trees[a].branches(prefix), file.trees[a].branches(prefix)
			if got != want {
				t.Errorf("%s %q has %d children, want %d", a, prefix, got, want)
			}
		}
	}
}

func TestEveryImageCLEFClassAndItsTwinsHaveWords(t *testing.T) {
	classes := officialFile(t, "classes-2007.txt") + "\n" + officialFile(t, "classes-2008.txt")
	for line := range strings.FieldsSeq(classes) {
		_, text, _ := strings.Cut(line, ";")
		class := MustParseCode(text)
		for _, c := range []Code{
			class,
			class.WithMedium(Digital).WithSide(Left).WithViewSide(on(Direction, "21")),
			class.WithSide(Right).WithViewSide(on(Direction, "22")),
		} {
			for _, a := range Axes {
				prefix := strings.TrimRight(c.Stated(a), "0")
				if _, ok := builtin.trees[a][prefix]; !ok {
					t.Errorf("%s has no words for its %s", c, a)
				}
			}
			_, ok := Site(c)
			if !ok || BodyPart(c) == "" {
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
		got := Builtin().Meaning(Anatomy, value)
		if got != want {
			t.Errorf("%s means %q, want %q", value, got, want)
		}
	}
}

const smallHierarchy = "\ufeff*** technique ***\r\n" +
	"[0] none\r\n[1] rays\r\n[2] sound\r\n\t[20] none\r\n\t[21] echo\r\n\n" +
	"*** direction ***\n[0] none\n*** anatomy ***\n[0] none\n*** biosystem ***\n[0] none\n"

func TestHierarchyFileGivesWordsBeyondTheCrosswalk(t *testing.T) {
	h, err := ReadHierarchy(strings.NewReader(smallHierarchy))
	if err != nil {
		t.Fatal(err)
	}
	got := h.Meaning(Technique, "2100")
	if got != "sound, echo" {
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
		_, err := ReadHierarchy(strings.NewReader(text))
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%v; want %q", err, cause)
		}
	}
}
