package irma

import (
	"encoding/json"
	"strings"
	"testing"
)

// on builds a code that states one axis.
func on(a Axis, value string) Code { return Unknown.WithAxis(a, value) }

func TestParseCodeTakesEverySpelling(t *testing.T) {
	for text, want := range map[string]string{
		"1121-4a0-414-700": "1121-4a0-414-700",
		" 11214A0414700\t": "1121-4a0-414-700",
		"11**-***-41*-7**": "11**-***-41*-7**",
		"CCCC-CCC-CCC-CCC": "****-***-***-***",
		"1121-120-218-C10": "1121-120-218-c10",
	} {
		got, err := ParseCode(text)
		if err != nil || got.String() != want {
			t.Errorf("ParseCode(%q) = %v, %v; want %s", text, got, err, want)
		}
	}
}

func TestParseCodeNamesTheCause(t *testing.T) {
	for text, cause := range map[string]string{
		"":                   "13 positions",
		"1121-120-500":       "13 positions",
		"112112050000":       "biosystem axis has 2",
		"11211205000000":     "14 positions",
		"1121-1200-50-000":   "direction axis has 4",
		"1121-120-500-000-0": "5 axes",
		"1121-1*0-500-000":   "only * may follow",
		"1121-120-5\u212a0-": "not a digit", // The kelvin sign, whose lower case is k.
	} {
		_, err := ParseCode(text)
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("ParseCode(%q): %v; want %q", text, err, cause)
		}
	}
}

func TestPrefixesFilter(t *testing.T) {
	code := MustParseCode("1121-127-51*-700")
	for prefix, want := range map[string]bool{
		"": true, "1121-12": true, "112112": true, "*-*-5": true, "--5": true, "11-1-51-7": true,
		"1121-11": false, "*-*-4": false, "*-*-514": false,
	} {
		pattern, err := ParsePrefix(prefix)
		if err != nil || code.Matches(pattern) != want {
			t.Errorf("%s matches %q: want %v (%v)", code, prefix, want, err)
		}
	}
}

func TestOnlyStatedPositionsConflict(t *testing.T) {
	c := MustParseCode("1121-12*-414-***")
	if c.Conflicts(MustParseCode("11**-127-41*-700")) {
		t.Error("a wildcard conflicts")
	}
	if !c.Conflicts(MustParseCode("11**-127-415-700")) {
		t.Error("a difference does not conflict")
	}
}

func TestZeroCodeSurvivesJSON(t *testing.T) {
	text, err := json.Marshal(map[Code]Code{on(Anatomy, "5"): {}})
	if err != nil {
		t.Fatal(err)
	}
	var back map[Code]Code
	err = json.Unmarshal(text, &back)
	if err != nil || back[on(Anatomy, "5")] != Unknown {
		t.Errorf("%s reads back as %v, %v", text, back, err)
	}
}

func FuzzParsePrefix(f *testing.F) {
	for _, seed := range []string{"1121-4a0-414-700", "*-*-6", "11214A", "--é"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		c, err := ParsePrefix(text)
		if err != nil {
			return
		}
		back, err := ParsePrefix(c.String())
		if err != nil || back != c {
			t.Errorf("%q reads as %v, then as %v, %v", text, c, back, err)
		}
		safe := c.WithSide(Left).WithMedium(Digital).WithoutSide()
		if safe.Side() != NoSide {
			t.Errorf("%v keeps a side: %v", c, safe)
		}
	})
}

func TestAPatternThatGoesNoFurtherCanBeStored(t *testing.T) {
	text, err := on(Anatomy, "51").AndNoFurther(Anatomy).MarshalText()
	if err != nil {
		t.Fatal(err)
	}
	var pattern Code
	if err := pattern.UnmarshalText(text); err != nil {
		t.Fatal(err)
	}
	for value, want := range map[string]bool{"51*": true, "510": false, "513": false, "5**": false, "52*": false} {
		if on(Anatomy, value).Matches(pattern) != want {
			t.Errorf("%s is wrong about %s", pattern, value)
		}
	}
	if _, err := ParseCode(string(text)); err == nil {
		t.Errorf("%s is taken for a tag", text)
	}
}
