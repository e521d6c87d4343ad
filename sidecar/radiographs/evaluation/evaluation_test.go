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
	got := score(
		t,
		0.8,
		Outcome{
			File: "exact", Truth: chest, Answer: chest, Confidence: 1, Axes: sure,
			Similar: []irma.Code{chest, chest, leftHand, chest, chest},
		},
		Outcome{
			File: "short", Truth: leftHand, Answer: leftHand.WithAxis(irma.Anatomy, ""),
			Confidence: 0.8, Axes: [4]float64{1, 1, 0, 1},
			Similar: []irma.Code{leftFoot, leftHand},
		},
		Outcome{File: "wrong", Truth: leftHand, Answer: leftFoot, Confidence: 0.8, Axes: [4]float64{1, 1, 0.8, 1}},
		Outcome{
			File:       "abstains",
			Truth:      leftHand.WithAxis(irma.Biosystem, ""),
			Answer:     irma.Unknown,
			Confidence: 1,
			Axes:       sure,
		},
		Outcome{File: "clutter", Truth: irma.Unknown, Answer: chest, Confidence: 1, Axes: sure},
	)
	// An axis of wildcards costs 1/2, less the weight of the true zeros: here the third position of 110.
	direction := (1.0/6 + 1.0/6) / 2 / (1.0/6 + 1.0/6 + 1.0/54)
	sum := (0.5 + 1 + (0.5 + direction + 0.5)) / 4
	want := Report{
		Images: 4, Unlabelled: 1, ErrorSum: sum, ErrorPer1000: 250 * sum, Exact: 0.25, Abstained: 0.25,
		Axes: [4]AxisScore{
			{Axis: irma.Technique, Images: 4, ErrorPer1000: 125, Exact: 0.75},
			{Axis: irma.Direction, Images: 4, ErrorPer1000: 250 * direction, Exact: 0.75},
			{Axis: irma.Anatomy, Images: 4, ErrorPer1000: 500, Exact: 0.25, Wrong: 0.25, ECE: 0.4},
			{Axis: irma.Biosystem, Images: 3, Exact: 1},
		},
		AtThreshold: Point{Threshold: 0.8, Reported: 3, Coverage: 0.75, Precision: 2.0 / 3},
		Curve: []Point{
			{Threshold: 1, Reported: 1, Coverage: 0.25, Precision: 1},
			{Threshold: 0.8, Reported: 3, Coverage: 0.75, Precision: 2.0 / 3},
		},
		Calibration: Calibration{ECE: 0.2, Bins: []Bin{
			{Low: 0.8, High: 0.9, Answers: 2, Confidence: 0.8, Precision: 0.5},
			{Low: 0.9, High: 1, Answers: 1, Confidence: 1, Precision: 1},
		}},
		Retrieval: []PrecisionAtK{{K: 1, Precision: 0.25}, {K: 5, Precision: 0.25}},
		Confusions: []Confusion{{
			Axis: irma.Anatomy, Images: 1,
			Truth: "414", TruthMeaning: "left hand",
			Answer: "914", AnswerMeaning: "left foot",
		}},
		Mistakes: []Mistake{{
			File: "wrong", Confidence: 0.8, Error: 0.25,
			Truth: leftHand, TruthMeaning: "left hand, posteroanterior",
			Answer: leftFoot, AnswerMeaning: "left foot, posteroanterior",
		}},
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
	page := html(t, r)
	if strings.Contains(page, "NaN") || strings.Contains(page, "<circle") {
		t.Error("the page plots what is not there")
	}
}

func TestCalibrationTellsHonestFromOverconfident(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var honest, overconfident []Outcome
	for range 5000 {
		o := Outcome{Truth: leftHand, Answer: leftFoot, Confidence: random.Float64()}
		if random.Float64() < o.Confidence {
			o.Answer = leftHand
		}
		honest = append(honest, o)
		o.Confidence = 0.99
		overconfident = append(overconfident, o)
	}
	r := score(t, 0.9, honest...)
	if r.Calibration.ECE > 0.03 || math.Abs(r.AtThreshold.Precision-0.95) > 0.03 {
		t.Errorf("honest: %+v, ECE %v", r.AtThreshold, r.Calibration.ECE)
	}
	if len(r.Curve) > maxCurvePoints || r.Curve[len(r.Curve)-1].Coverage != 1 || len(r.Mistakes) != maxMistakes {
		t.Errorf("%d points, %d mistakes", len(r.Curve), len(r.Mistakes))
	}
	r = score(t, 0.9, overconfident...)
	if math.Abs(r.Calibration.ECE-0.49) > 0.03 || len(r.Curve) != 1 {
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
		wantBeyondHierarchy := strings.Contains(want, "318a")
		isBeyondHierarchy := errors.Is(err, irma.ErrBeyondHierarchy)
		if err == nil || !strings.Contains(err.Error(), want) || isBeyondHierarchy != wantBeyondHierarchy {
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
