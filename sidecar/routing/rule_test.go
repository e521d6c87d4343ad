package routing_test

import (
	"testing"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/radiographs/header/vocabulary"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/routing"
)

// chestOfUnsureView is surely a chest, probably a frontal one, and perhaps PA.
func chestOfUnsureView() *record.Instance {
	tagging := &record.Tagging{Code: irma.MustParseCode("11**-11*-5**-***"), Judgement: new(record.Judgement)}
	tagging.Positions[irma.Technique] = []float64{1, 1}
	tagging.Positions[irma.Direction] = []float64{0.9, 0.6}
	tagging.Positions[irma.Anatomy] = []float64{0.99}
	return &record.Instance{Kind: record.Radiograph, Tagging: tagging}
}

func ruleOf(t *testing.T, shows string, threshold float64) routing.Rule {
	patterns, err := config.RoutePatterns("", shows, vocabulary.Builtin())
	if err != nil {
		t.Fatal(err)
	}
	return routing.Rule{Patterns: patterns, Threshold: threshold}
}

func TestOnlyWhatTheRuleNamesHasToBeSure(t *testing.T) {
	for _, c := range []struct {
		shows     string
		threshold float64
		want      bool
	}{
		{shows: "chest", threshold: 0.95, want: true},
		{shows: "chest frontal", threshold: 0.95, want: false},
		{shows: "chest frontal", threshold: 0.9, want: true},
		{shows: "chest pa", threshold: 0.9, want: false},
		{shows: "chest lateral", threshold: 0, want: false},
		{shows: "knee", threshold: 0, want: false},
	} {
		if got := ruleOf(t, c.shows, c.threshold).Matches(chestOfUnsureView()); got != c.want {
			t.Errorf("%s at %v: got %t", c.shows, c.threshold, got)
		}
	}
}

func TestAnUntrustworthyTagMatchesOnlyOnAPersonsWord(t *testing.T) {
	rule := ruleOf(t, "chest", 0)
	for name, spoil := range map[string]func(*record.Instance){
		"unfamiliar":   func(i *record.Instance) { i.Tagging.Unfamiliar = true },
		"test pattern": func(i *record.Instance) { i.Tagging.TestPattern = true },
		"untagged":     func(i *record.Instance) { i.Tagging = nil },
		"corrected":    func(i *record.Instance) { i.Correction = &record.Correction{Code: handCode} },
	} {
		i := chestOfUnsureView()
		spoil(i)
		if rule.Matches(i) {
			t.Errorf("%s: it matches", name)
		}
		i.Correction = &record.Correction{Code: chestCode}
		if !rule.Matches(i) {
			t.Errorf("%s: it does not match once it is corrected", name)
		}
	}
}
