package evaluation

import (
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"example.com/akin/features/irma"
)

var (
	chest    = irma.MustParseCode("1123-110-500-000")
	leftHand = irma.MustParseCode("1121-110-414-700")
	leftFoot = irma.MustParseCode("1121-110-914-700")
)

func score(t *testing.T, threshold float64, outcomes ...Outcome) Report {
	t.Helper()
	r, err := Score(outcomes, irma.Builtin(), threshold)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestFiguresOfAWorkedExample(t *testing.T) {
	sure := [4]float64{1, 1, 1, 1}
	got := score(t, 0.8,
		Outcome{"exact", chest, chest, 1, sure, []irma.Code{chest, chest, leftHand, chest, chest}},
		Outcome{"short", leftHand, leftHand.WithAxis(irma.Anatomy, ""), 0.8, [4]float64{1, 1, 0, 1}, []irma.Code{leftFoot, leftHand}},
		Outcome{"wrong", leftHand, leftFoot, 0.8, [4]float64{1, 1, 0.8, 1}, nil},
		Outcome{"abstains", leftHand.WithAxis(irma.Biosystem, ""), irma.Unknown, 1, sure, nil},
		Outcome{"clutter", irma.Unknown, chest, 1, sure, nil},
	)
	// An axis of wildcards costs 1/2, less the weight of the true zeros: here the third position of 110.
	direction := (1.0/6 + 1.0/6) / 2 / (1.0/6 + 1.0/6 + 1.0/54)
	sum := (0.5 + 1 + (0.5 + direction + 0.5)) / 4
	want := Report{
		Images: 4, Unlabelled: 1, ErrorSum: sum, ErrorPer1000: 250 * sum, Exact: 0.25, Abstained: 0.25,
		Axes: [4]AxisScore{
			{irma.Technique, 4, 125, 0.75, 0, 0},
			{irma.Direction, 4, 250 * direction, 0.75, 0, 0},
			{irma.Anatomy, 4, 500, 0.25, 0.25, 0.4},
			{irma.Biosystem, 3, 0, 1, 0, 0},
		},
		AtThreshold: Point{0.8, 3, 0.75, 2.0 / 3},
		Curve:       []Point{{1, 1, 0.25, 1}, {0.8, 3, 0.75, 2.0 / 3}},
		Calibration: Calibration{0.2, []Bin{{0.8, 0.9, 2, 0.8, 0.5}, {0.9, 1, 1, 1, 1}}},
		Retrieval:   []PrecisionAtK{{1, 0.25}, {5, 0.25}},
		Confusions:  []Confusion{{irma.Anatomy, "414", "left hand", "914", "left foot", 1}},
		Mistakes:    []Mistake{{"wrong", leftHand, "left hand, posteroanterior", leftFoot, "left foot, posteroanterior", 0.8, 0.25}},
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-9)); diff != "" {
		t.Error(diff)
	}
}

func TestAbstentionIsNeverReported(t *testing.T) {
	r := score(t, 0, Outcome{Truth: chest, Answer: irma.Unknown, Confidence: 1})
	if r.AtThreshold.Reported != 0 || len(r.Curve) != 0 || r.ErrorPer1000 == 0 {
		t.Errorf("%+v", r)
	}
	if _, err := json.Marshal(r); err != nil {
		t.Error(err)
	}
	if page := html(t, r); strings.Contains(page, "NaN") || strings.Contains(page, "<circle") {
		t.Error("the page plots what is not there")
	}
}

func TestCalibrationTellsHonestFromOverconfident(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var honest, boastful []Outcome
	for range 5000 {
		o := Outcome{Truth: leftHand, Answer: leftFoot, Confidence: random.Float64()}
		if random.Float64() < o.Confidence {
			o.Answer = leftHand
		}
		honest = append(honest, o)
		o.Confidence = 0.99
		boastful = append(boastful, o)
	}
	r := score(t, 0.9, honest...)
	if r.Calibration.ECE > 0.03 || math.Abs(r.AtThreshold.Precision-0.95) > 0.03 {
		t.Errorf("honest: %+v, ECE %v", r.AtThreshold, r.Calibration.ECE)
	}
	if len(r.Curve) > maxCurvePoints || r.Curve[len(r.Curve)-1].Coverage != 1 || len(r.Mistakes) != maxMistakes {
		t.Errorf("%d points, %d mistakes", len(r.Curve), len(r.Mistakes))
	}
	if r := score(t, 0.9, boastful...); math.Abs(r.Calibration.ECE-0.49) > 0.03 || len(r.Curve) != 1 {
		t.Errorf("overconfident: %d points, ECE %v", len(r.Curve), r.Calibration.ECE)
	}
}

func TestFrequentConfusionsDoNotHideAnotherAxis(t *testing.T) {
	outcomes := []Outcome{{Truth: leftHand, Answer: leftFoot}}
	for _, digit := range "23456789abcd" {
		o := Outcome{Truth: leftHand, Answer: leftHand.WithAxis(irma.Technique, "112"+string(digit))}
		outcomes = append(outcomes, o, o)
	}
	got := score(t, 0, outcomes...).Confusions
	if len(got) != maxAxisConfusions+1 || got[maxAxisConfusions].Axis != irma.Anatomy {
		t.Errorf("%+v", got)
	}
}

func TestWhatCannotBeScoredIsNamed(t *testing.T) {
	for want, o := range map[string]Outcome{
		"a.png: a confidence is NaN": {File: "a.png", Truth: chest, Confidence: math.NaN()},
		"a.png: IRMA code 318a":      {File: "a.png", Truth: chest.WithAxis(irma.Technique, "318a")},
		"nothing to score":           {File: "a.png"},
	} {
		_, err := Score([]Outcome{o}, irma.Builtin(), 0)
		if err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, irma.ErrBeyondHierarchy) != strings.Contains(want, "318a") {
			t.Errorf("%v; want %q", err, want)
		}
	}
}

func html(t *testing.T, r Report) string {
	t.Helper()
	var page strings.Builder
	if err := r.WriteHTML(&page); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func TestPageStandsAloneAndKeepsFileNamesAsText(t *testing.T) {
	page := html(t, score(t, 0.5,
		Outcome{File: "<script>a&b</script>.png", Truth: leftHand, Answer: leftFoot, Confidence: 0.6},
		Outcome{Truth: chest, Answer: chest, Confidence: 0.9},
	))
	for _, want := range []string{"&lt;script&gt;a&amp;b", "left foot", "125.0", `<polyline points="180,0 360,240 "`} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %s", want)
		}
	}
	for _, unwanted := range []string{"<script", "src=", "href=", "ZgotmplZ"} {
		if strings.Contains(page, unwanted) {
			t.Errorf("the page has %s", unwanted)
		}
	}
}
