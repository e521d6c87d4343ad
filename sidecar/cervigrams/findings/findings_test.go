package findings

import (
	"strings"
	"testing"

	"example.com/akin/sidecar/record"
)

func TestAGenotypeIsNotFoundInsideAnother(t *testing.T) {
	for wanted, admitted := range map[string]bool{
		"positive":    true,
		"positive 16": true,
		"positive 6":  false,
		"negative":    false,
	} {
		filter := Filter{HPV: []string{wanted}}
		m := filter.Compile()
		if m.Admits(Read(record.Findings{HPV: "positive 16 18"})) != admitted || m.Admits(Read(record.Findings{})) {
			t.Errorf("the filter %q", wanted)
		}
	}
}

// admitted returns the stored values that pass a filter. Each is tried as it stands, in the lower case of an earlier
// release, and as it is spelt today.
func admitted(t *testing.T, filter Filter, stored []record.Findings) (passed []string) {
	t.Helper()
	matcher := filter.Compile()
	for _, found := range stored {
		spelt, err := Normalise(found)
		if err != nil {
			t.Fatal(err)
		}
		inLowerCase := found
		inLowerCase.Histology = strings.ToLower(found.Histology)
		passes := matcher.Admits(Read(found))
		if matcher.Admits(Read(spelt)) != passes || matcher.Admits(Read(inLowerCase)) != passes {
			t.Errorf("the spelling of %+v decides whether it passes %+v", found, filter)
		}
		if passes {
			passed = append(passed, found.Histology+found.HPV)
		}
	}
	return passed
}

func mustParse(t *testing.T, histology, hpv, swede string) Filter {
	t.Helper()
	filter, err := ParseFilter(histology, hpv, swede)
	if err != nil {
		t.Fatal(err)
	}
	return filter
}

func TestAHistologyFilterKnowsTheTermsAndTheirOrder(t *testing.T) {
	var stored []record.Findings
	const values = "|normal|cervicitis|CIN1|CIN1-2|CIN2|HSIL (CIN2)|CIN2/3|HSIL|CIN2+|CIN3|AIS|SCC|cancer|VaIN2|lichen"
	for histology := range strings.SplitSeq(values, "|") {
		stored = append(stored, record.Findings{Histology: histology})
	}
	for filters, want := range map[string]string{
		"CIN2|CIN2,|, cin II|HSIL (CIN2)|CIN2 (HSIL)|moderate dysplasia|NIC 2": "CIN1-2|CIN2|HSIL (CIN2)|CIN2/3",

		"CIN2 CIN3|CIN2,CIN3|CIN2, 3|CIN2/3|CIN II–III|CIN2 or CIN3|HSIL|high-grade|high grade CIN|HSIL (CIN2/3)": "" +
			"CIN1-2|CIN2|HSIL (CIN2)|CIN2/3|HSIL|CIN3",

		"CIN2+|CIN 2 +|>=CIN2|≥ CIN2|CIN2 or worse|>CIN1|HSIL+|at least CIN2": "" +
			"CIN1-2|CIN2|HSIL (CIN2)|CIN2/3|HSIL|CIN2+|CIN3|AIS|SCC|cancer",

		"CIN3+":                      "CIN2/3|CIN3|AIS|SCC|cancer",
		"CIN1-3|CIN1 to CIN3|CIN":    "CIN1|CIN1-2|CIN2|HSIL (CIN2)|CIN2/3|HSIL|CIN3",
		"<CIN2|<=CIN1|LSIL or less":  "normal|cervicitis|CIN1",
		"LSIL|CIN I":                 "CIN1|CIN1-2",
		"normal|negative|no CIN":     "normal",
		"benign":                     "normal|cervicitis",
		"cancer|invasive carcinoma":  "SCC|cancer",
		"squamous cell carcinoma":    "SCC",
		"adenocarcinoma in-situ|ais": "AIS",
		"VaIN2+|HSIL (VaIN 2)":       "VaIN2",
		"Lichen":                     "lichen",
		"not CIN2|CIN2 at 3:00|CIN4": "",
	} {
		for typed := range strings.SplitSeq(filters, "|") {
			filter := mustParse(t, typed, "", "")
			if got := strings.Join(admitted(t, filter, stored), "|"); got != want {
				t.Errorf("%q admits %q, want %q", typed, got, want)
			}
			if isFreeText := len(filter.FreeText()) > 0; isFreeText != (want == "" || want == "lichen") {
				t.Errorf("%q has the free text %q", typed, filter.FreeText())
			}
		}
	}
}

func TestAStoredHistologyIsFoundOnlyByWhatItAffirms(t *testing.T) {
	for text, want := range map[string]string{
		"CIN 3 with glandular involvement, no invasion": "CIN3",
		"CIN2, 3 o'clock":           "CIN2",
		"CIN2, p16+":                "CIN2",
		"p16+ CIN2":                 "CIN2",
		"CIN1, cannot exclude CIN2": "CIN1",
		"CIN1; CIN2 excluded":       "CIN1",
		"CIN3 ?invasion":            "CIN3",
		"CIN3 + AIS":                "CIN3 AIS",
		"CIN3 and chronic cervicitis, margins negative":     "CIN3",
		"Cervical intraepithelial neoplasia, grade II":      "CIN2",
		"moderate to severe dysplasia":                      "CIN2 CIN3",
		"Low-grade squamous intraepithelial lesion":         "CIN1",
		"high-grade squamous intraepithelial lesion, CIN 3": "CIN3",
		"squamous cell carcinoma in situ":                   "CIN3",
		"micro-invasive carcinoma":                          "cancer",
		"Negative for intraepithelial lesion or malignancy": "benign",
		"no evidence of dysplasia":                          "benign",
		"no CIN2, CIN3 or cancer":                           "",
		"previous CIN3":                                     "",
		"not done":                                          "",
	} {
		var found []string
		for _, term := range []string{"benign", "CIN1", "CIN2", "CIN3", "AIS", "cancer"} {
			if admitted(t, mustParse(t, term, "", ""), []record.Findings{{Histology: text}}) != nil {
				found = append(found, term)
			}
		}
		if got := strings.Join(found, " "); got != want {
			t.Errorf("%q is found by %q, want %q", text, got, want)
		}
	}
}

func TestAHistologyKeepsItsWordsAndOnlyTheVocabularyIsKnown(t *testing.T) {
	spellings := map[string]string{"hsil (cin 2)": "HSIL (CIN 2)", "cin ii/iii": "CIN II/III", "cin ii": "CIN2"}
	for text, want := range spellings {
		if got := Histology(text); got != want || !IsKnownHistology(got) {
			t.Errorf("%q is spelt %q, want the known %q", text, got, want)
		}
	}
	for _, text := range []string{"CIN2 as for Ann", "CIN2 19800101", "CIN2, not Ann", "CIN2 12:30"} {
		if IsKnownHistology(text) {
			t.Errorf("%q is taken for the vocabulary's terms alone", text)
		}
	}
}

func TestHPVResultsAreReadAsLaboratoriesWriteThem(t *testing.T) {
	const refused = "refused"
	for texts, want := range map[string]string{
		"high-risk positive|hrHPV+|HR-HPV positive|High risk HPV detected|positive for high-risk HPV": "positive high-risk",

		"HPV 18, 16|16+18|HPV-16/HPV-18|hrHPV positive (types 16 and 18)": "positive 16 18",
		"non-16/18|other high-risk|HR other|hrHPV+ (non-16/18)":           "positive other-high-risk",
		"16 and other HR":                     "positive 16 other-high-risk",
		"low-risk positive|LR HPV":            "positive low-risk",
		"+|HPV +ve|yes|detected":              "positive",
		"neg|hrHPV-|high-risk negative|-ve":   "negative",
		"HPV not detected|no":                 "negative",
		"|unknown|N/A|not done|HPV":           "",
		"16 negative|low-risk negative|-|1|/": refused,
		"positive negative|maybe|not 16":      refused,
	} {
		for text := range strings.SplitSeq(texts, "|") {
			got, err := HPV(text)
			if err != nil {
				got = refused
			}
			if got != want {
				t.Errorf("%q is %q, want %q", text, got, want)
			}
		}
	}
}

func TestAnHPVFilterKnowsTheRiskOfEachGenotype(t *testing.T) {
	var stored []record.Findings
	for hpv := range strings.SplitSeq("|negative|positive|hrHPV+|6|16|16 18|18|31|non-16/18", "|") {
		stored = append(stored, record.Findings{HPV: hpv})
	}
	for filters, want := range map[string]string{
		"high-risk positive|hrHPV":    "positive|hrHPV+|16|16 18|18|31|non-16/18",
		"low-risk":                    "6",
		"non-16/18|other high-risk":   "31|non-16/18",
		"16,18|16/18|HPV 16 or 18,":   "16|16 18|18",
		"16 and 18|positive 16 18":    "16 18",
		"negative|high-risk negative": "negative",
	} {
		for typed := range strings.SplitSeq(filters, "|") {
			if got := strings.Join(admitted(t, mustParse(t, "", typed, ""), stored), "|"); got != want {
				t.Errorf("%q admits %q, want %q", typed, got, want)
			}
		}
	}
}

func TestASwedeFilterIsAScoreARangeOrABound(t *testing.T) {
	for filters, want := range map[string][2]int{
		"5-10|5 - 10|5–10|10-5|5 to 10|between 5 and 10|>4|>=5|≥ 5|5+|5 or more|at least 5|5-99": {5, 10},

		"<5|<=4|4 or less|up to 4": {0, 4},
		"7|=7|7/10|7,":             {7, 7},
		"5,6,7|5 6 7|5-6 or 7":     {5, 7},
	} {
		for typed := range strings.SplitSeq(filters, "|") {
			filter := mustParse(t, "", "", typed)
			if got := [2]int{*filter.MinSwede, *filter.MaxSwede}; got != want {
				t.Errorf("%q is %v, want %v", typed, got, want)
			}
		}
	}
}

func TestAFilterThatIsNotUnderstoodIsRefusedWithExamples(t *testing.T) {
	refuses := func(histology, hpv, swede, words string) {
		t.Helper()
		_, err := ParseFilter(histology, hpv, swede)
		if err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%q: got %v, want a message with %q", histology+hpv+swede, err, words)
		}
	}
	refuses(",", "", "", "such as benign, CIN1")
	refuses(">cancer", "", "", "the order is")
	for _, hpv := range []string{",", "maybe", "unknown", "16 negative", "16/18 negative", "negative for 16 or 18"} {
		refuses("", hpv, "", "write negative, positive")
	}
	for _, swede := range []string{",", "high", "11", ">10", "<0", "5.5", "-5", "2,8", "5-", ">5+", "7 and 8"} {
		refuses("", "", swede, "write 7, 5-10")
	}
}
