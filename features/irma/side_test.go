package irma

import (
	"regexp"
	"strings"
	"testing"
)

// officialNames returns each term of the official file under its own name, axis by axis.
func officialNames(t *testing.T) (names [4]map[string]string) {
	t.Helper()
	axis := -1
	for line := range strings.Lines(officialFile(t, "code-2008-04-14.txt")) {
		line = strings.TrimSpace(line)
		if axisHeading.MatchString(line) {
			axis++
			names[axis] = map[string]string{}
			continue
		}
		m := termLine.FindStringSubmatch(line)
		if m != nil {
			prefix, name := m[1], m[2]
			names[axis][prefix] = strings.ToLower(name)
		}
	}
	return names
}

var sideWord = regexp.MustCompile(`\b(left|right)\b`)

func TestNoOfficialTermKeepsASide(t *testing.T) {
	for i, names := range officialNames(t) {
		a := Axis(i)
		for prefix := range names {
			c := on(a, prefix+"000")
			for _, safe := range []Code{c.WithoutSide(), c.WithSide(NoSide).WithViewSide(Unknown)} {
				kept := safe.Stated(a)
				for n := range len(kept) {
					name := names[kept[:n+1]]
					if sideWord.MatchString(name) {
						t.Errorf("%s %s becomes %s, which says %q", a, prefix, kept, name)
					}
				}
				if !c.Matches(safe) {
					t.Errorf("%s becomes %s, which says something new", c, safe)
				}
			}
		}
	}
}

func TestSidesAreNotSwapped(t *testing.T) {
	names := officialNames(t)
	for _, a := range Axes {
		for _, p := range pairs[a] {
			for prefix, want := range map[string]string{p.left: "left", p.right: "right"} {
				// "lateral, right-left" is a left lateral view, so the last word counts.
				words := sideWord.FindAllString(names[a][prefix], -1)
				if len(words) == 0 || words[len(words)-1] != want {
					t.Errorf("%s %s is %q, not %s", a, prefix, names[a][prefix], want)
				}
				own, ok := builtin.trees[a][prefix]
				if ok && sideWord.FindString(own.meaning) != want {
					t.Errorf("%s %s is called %q, not %s", a, prefix, own.meaning, want)
				}
			}
		}
	}
}

func TestWithSide(t *testing.T) {
	for value, want := range map[string][3]string{ // No side, left, right.
		"414": {"41*", "414", "415"},
		"410": {"410", "414", "415"},
		"411": {"411", "416", "417"},
		"41*": {"41*", "41*", "41*"},
		"42*": {"42*", "421", "422"},
		"514": {"51*", "515", "514"},
		"611": {"6**", "621", "611"},
		"6**": {"6**", "62*", "61*"},
		"500": {"500", "500", "500"},
		"22*": {"22*", "22*", "22*"},
		"41z": {"41*", "41*", "41*"},
		"***": {"***", "***", "***"},
	} {
		for i, s := range []Side{NoSide, Left, Right} {
			got := on(Anatomy, value).WithSide(s).Axis(Anatomy)
			if got != want[i] {
				t.Errorf("%s on side %q = %s, want %s", value, s, got, want[i])
			}
		}
	}
}

func TestViewSideComesOnlyFromTheTrustedView(t *testing.T) {
	for _, c := range []struct{ value, view, want string }{
		{"211", "22", "221"}, {"211", "21", "211"}, {"2**", "22", "22*"}, {"211", "2", "2**"}, {"211", "49", "2**"},
		{"230", "21", "230"}, {"490", "4a", "4a0"}, {"4a0", "", "4**"}, {"12a", "12", "12*"}, {"***", "21", "***"},
	} {
		got := on(Direction, c.value).WithViewSide(on(Direction, c.view)).Axis(Direction)
		if got != c.want {
			t.Errorf("%s with view %q = %s, want %s", c.value, c.view, got, c.want)
		}
	}
}

func TestMediumKeepsTheMeaningOfTheFourthPosition(t *testing.T) {
	names := officialNames(t)[Technique]
	for prefix, name := range names {
		if len(prefix) < 4 || !mayBePlain(prefix) {
			continue
		}
		for m, branch := range map[Medium]string{Digital: "111", Analog: "112"} {
			got := on(Technique, prefix).WithMedium(m).Axis(Technique)
			// Film has no term for dual energy.
			lost := name == "dual energy" && got == "112*"
			keepsMeaning := names[got] == name || lost
			if !within(got, branch) || !keepsMeaning {
				t.Errorf("%s (%s) becomes %s (%s) on %s", prefix, name, got, names[got], m)
			}
		}
	}
}

func TestMediumIsNeverGuessed(t *testing.T) {
	for _, c := range []struct {
		value  string
		medium Medium
		want   string
	}{
		{"1123", UnknownMedium, "11**"},
		{"11**", Digital, "111*"},
		{"****", Analog, "112*"},
		{"****", UnknownMedium, "****"},
		{"112z", Digital, "111*"},
		{"1220", Digital, "12**"},
		{"318a", Digital, "318a"},
	} {
		got := on(Technique, c.value).WithMedium(c.medium).Axis(Technique)
		if got != c.want {
			t.Errorf("%s on %q = %s, want %s", c.value, c.medium, got, c.want)
		}
	}
}
