package learning

import (
	"slices"
	"testing"
	"time"

	"example.com/akin/features/irma"
	"example.com/akin/features/tagger"
	"example.com/akin/features/witness"
)

func TestWhenTrainingIsWorthIt(t *testing.T) {
	const day = 24 * time.Hour
	trained := inventory{Images: 1000, Labelled: 900, Corrections: 5, At: time.Now()}
	tooFewLabels := inventory{Images: 1000, Labelled: 150, At: trained.At}
	for name, c := range map[string]struct {
		last   inventory
		change func(*inventory)
		want   bool
	}{
		"too few images":         {inventory{}, func(now *inventory) { now.Images = 199 }, false},
		"enough at last":         {inventory{}, func(now *inventory) { now.Images = 200 }, true},
		"nothing new for a year": {trained, func(now *inventory) { now.At = now.At.Add(365 * day) }, false},
		"almost a fifth more":    {trained, func(now *inventory) { now.Images = 1199 }, false},
		"a fifth more":           {trained, func(now *inventory) { now.Images = 1200 }, true},
		"one correction":         {trained, func(now *inventory) { now.Corrections++ }, false},
		"twenty corrections":     {trained, func(now *inventory) { now.Corrections += 20 }, true},
		"a correction, later":    {trained, func(now *inventory) { now.Corrections++; now.At = now.At.Add(2 * day) }, true},
		"one image, a month on":  {trained, func(now *inventory) { now.Images++; now.At = now.At.Add(31 * day) }, true},
		"other rules":            {trained, func(now *inventory) { now.Settings = "other" }, true},
		"a forgotten patient":    {trained, func(now *inventory) { now.Tainted = 3 }, true},
		"still too few labels":   {tooFewLabels, func(now *inventory) { now.Images += 49 }, false},
		"perhaps enough labels":  {tooFewLabels, func(now *inventory) { now.Images += 50 }, true},
	} {
		now := c.last
		c.change(&now)
		if got := worthTraining(now, c.last, 200); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestAModelThatIgnoresThePixelsFailsItsCheck(t *testing.T) {
	chest := irma.MustParseCode("1113-110-500-000")
	hand := irma.MustParseCode("1111-110-414-700")
	labels := append(slices.Repeat([]irma.Code{chest}, 9), hand)
	if check := score(irma.Builtin(), labels, slices.Repeat([]irma.Code{chest}, 10)); check.Passed {
		t.Errorf("always saying chest passes: %+v", check)
	}
	if check := score(irma.Builtin(), labels, labels); !check.Passed || check.Agreement != 1 || check.Coverage != 1 {
		t.Errorf("perfect answers fail: %+v", check)
	}
}

func TestAModelIsNotCheckedAgainstAStationThatAlwaysSaysChest(t *testing.T) {
	at := func(station, code string) []tagger.Example {
		example := tagger.Example{Code: irma.MustParseCode(code), Testimony: &witness.Testimony{Station: station}}
		return slices.Repeat([]tagger.Example{example}, 2)
	}
	const chest, hand = "****-***-500-***", "****-***-410-***"
	examples := slices.Concat(at("good", chest), at("stuck", chest), at("good", hand))
	if got := fitToCheck(examples, 4); !slices.Equal(got, []int{0, 1, 4, 5}) {
		t.Errorf("the examples are %v", got)
	}
	if got := fitToCheck(examples, 5); len(got) != len(examples) {
		t.Errorf("with too few others, the examples are %v", got)
	}
}

func TestWhenAnswersMakeTrainingDue(t *testing.T) {
	unlabelled := inventory{Images: 1000, At: time.Now()}
	trained := inventory{Images: 1000, Labelled: 300, Teaching: 300, At: time.Now()}
	for name, c := range map[string]struct {
		last        inventory
		changes     int
		since, idle time.Duration
		want        bool
	}{
		"too few for a first model":   {last: unlabelled, changes: 199, since: time.Hour, idle: time.Hour},
		"enough for a first model":    {last: unlabelled, changes: 200, want: true},
		"no new answer":               {last: trained, since: time.Hour, idle: time.Hour},
		"one answer during a sitting": {last: trained, changes: 16, since: time.Hour, idle: 5 * time.Second},
		"one answer or undoing, last": {last: trained, changes: 1, since: time.Hour, idle: time.Minute, want: true},
		"a fifth more labels":         {last: trained, changes: 60, since: time.Minute, want: true},
		"just after a training":       {last: trained, changes: 60, since: time.Second},
	} {
		now := c.last
		now.Teaching += c.changes
		now.At = now.At.Add(c.since)
		if got := worthLearningAnswers(now, c.last, c.idle, 200); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestAnObjectionMakesTrainingDueOnce(t *testing.T) {
	last := inventory{Images: 1000, Labelled: 900, At: time.Now()}
	now := last
	now.At = last.At.Add(time.Minute)
	now.Objected = last.At.Add(time.Second)
	if !worthLearningAnswers(now, last, time.Hour, 200) {
		t.Error("a new objection does not make training due")
	}
	now.Objected = last.At.Add(-time.Second)
	if worthLearningAnswers(now, last, time.Hour, 200) {
		t.Error("an objection that the last attempt knew of makes training due")
	}
}
