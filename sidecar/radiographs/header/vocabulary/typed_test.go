package vocabulary

import (
	"slices"
	"strings"
	"testing"

	"example.com/akin/features/irma"
)

func TestTypedWordsGiveACode(t *testing.T) {
	for words, want := range map[string]string{
		"chest PA":          "****-11*-500-***",
		"PA":                "****-11*-***-***",
		"femur":             "****-***-95*-***",
		"c-spine":           "****-***-31*-***",
		"left knee lateral": "****-2**-942-***",
		"right ribs":        "****-***-514-***",
		"left forearm":      "****-***-437-***",
		"right humerus AP":  "****-12*-452-***",
	} {
		got, err := Builtin().Code(words)
		if err != nil || got.String() != want {
			t.Errorf("%q gives %s, %v; want %s", words, got, err, want)
		}
	}
}

func TestWordsThatNameNoOneTagAreAnError(t *testing.T) {
	for words, cause := range map[string]string{
		"left kne":         `"kne"`,
		"hand wrist":       "hand or wrist",
		"chest PA lateral": "posteroanterior or lateral",
		"left":             "neither",
		" ":                "neither",
		"chest no lateral": "does not show",
		"foot OM":          `"om"`,
		"left AP":          "no body part",
	} {
		_, err := Builtin().Code(words)
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q gives %v, want %q", words, err, cause)
		}
	}
}

func TestPatternsFindAPartUnderAllOfItsCodes(t *testing.T) {
	anatomies := strings.Fields("410 411 414 416 417 500 51* 511 514 515 516 940 941 942 943 950 953 954 955")
	for words, want := range map[string]string{
		"knee":       "940 941 942 943",
		"left knee":  "942",
		"finger":     "411 416 417",
		"left hand":  "414 416",
		"left femur": "953 955",
		"ribs":       "51* 514 515",
		"right ribs": "514",
		"clavicle":   "511 516",
		"chest":      "500 51* 511 514 515 516",
	} {
		patterns, err := Builtin().Patterns(words)
		if err != nil {
			t.Fatal(err)
		}
		found := slices.DeleteFunc(slices.Clone(anatomies), func(anatomy string) bool {
			return !slices.ContainsFunc(patterns, irma.Unknown.WithAxis(irma.Anatomy, anatomy).Matches)
		})
		if got := strings.Join(found, " "); got != want {
			t.Errorf("%q finds %s, want %s", words, got, want)
		}
	}
}

func TestWordsAreToldFromCodes(t *testing.T) {
	for _, text := range []string{"knee", "PA", "c-spine", "*-*-hip", "胸部"} {
		if !HasWords(text) {
			t.Errorf("%q is taken for a code", text)
		}
	}
	for _, text := range []string{"1121-12", "*-*-5", "112d-4a0-91a-700", "*-*-*-a", "1121127700500"} {
		if HasWords(text) {
			t.Errorf("%q is taken for words", text)
		}
	}
}

func TestASearchForASideThatNoTagStatesIsAnError(t *testing.T) {
	for _, words := range []string{"left patella", "right toe", "left heel", "left TMJ", "left sacrum"} {
		patterns, err := Builtin().Patterns(words)
		if err == nil || !strings.Contains(err.Error(), "leave the side out") {
			t.Errorf("%q gives %s, %v", words, patterns, err)
		}
	}
}

func TestTypedWordsNeverLoseTheirSide(t *testing.T) {
	for words, advice := range map[string]string{
		"left femur":         "left thigh, near the knee (953) or left thigh, near the hip (955)",
		"right tibia AP":     "right lower leg, near the ankle (934)",
		"left patella":       "leave the side out",
		"right toe":          "leave the side out",
		"left chest":         "leave the side out",
		"right lumbar spine": "leave the side out",
	} {
		code, err := Builtin().Code(words)
		if err == nil || !strings.Contains(err.Error(), "IRMA code") || !strings.Contains(err.Error(), advice) {
			t.Errorf("%q gives %s, %v; want %q", words, code, err, advice)
		}
	}
}

func TestWordsFindTheTagThatTheyGive(t *testing.T) {
	var check func(n *node, phrase string)
	check = func(n *node, phrase string) {
		for letter, child := range n.next {
			check(child, phrase+string(letter))
		}
		if len(n.entries) == 0 {
			return
		}
		for _, words := range []string{phrase, "left " + phrase} {
			code, err := Builtin().Code(words)
			if err != nil {
				continue
			}
			patterns, err := Builtin().Patterns(words)
			if !slices.ContainsFunc(patterns, code.Matches) {
				t.Errorf("%q gives %s, but finds %s, %v", words, code, patterns, err)
			}
		}
	}
	check(Builtin().phrases, "")
}
