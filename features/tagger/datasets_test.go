package tagger_test

import (
	"encoding/csv"
	"image"
	_ "image/jpeg"
	_ "image/png"
	"math"
	"os"
	"runtime/debug"
	"slices"
	"sync"
	"testing"

	"example.com/akin/features/irma"
	"example.com/akin/features/radiograph"
	"example.com/akin/features/tagger"
	"example.com/akin/internal/testrig"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// readLabels returns the rows of a data set's labels.csv, and an example without a code for each.
func readLabels(t testing.TB, set string) (rows [][]string, examples []tagger.Example) {
	info, _ := debug.ReadBuildInfo()
	if testing.Short() || info != nil && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("too slow for -short or -race")
	}
	file := must(os.Open(testrig.Data(t, set, "labels.csv")))
	defer file.Close()
	rows = must(csv.NewReader(file).ReadAll())[1:]
	for _, row := range rows {
		path := testrig.Data(t, set, row[0])
		examples = append(examples, tagger.Example{ID: row[0], Image: sync.OnceValues(func() (*image.Gray, error) {
			file := must(os.Open(path))
			defer file.Close()
			img, _, err := image.Decode(file)
			return radiograph.WorkingCopy(must(img, err)), nil
		})})
	}
	return rows, examples
}

func irmaSet(t testing.TB) (examples []tagger.Example, folds []string) {
	rows, examples := readLabels(t, "irma")
	for i, row := range rows {
		examples[i].Code, examples[i].Trusted = irma.MustParseCode(row[1]), true
		folds = append(folds, row[2])
	}
	return examples, folds
}

// scores are the figures of docs/methods.md.
type scores struct {
	errorPer1000, exact, precisionAt5 float64
	// reported is the share of answers at DefaultThreshold or above, and reportedRight the share of those that are right.
	reported, reportedRight float64
	// calibration is the expected calibration error, in ten bins.
	calibration float64
}

func score(examples []tagger.Example, outcomes []tagger.Outcome) (s scores) {
	share := 1 / float64(len(examples))
	var gaps [11]float64
	for i, o := range outcomes {
		truth, right := examples[i].Code, 0.0
		if !truth.Conflicts(o.Answer.Code) && !o.Answer.Code.IsUnknown() {
			right = 1
		}
		s.errorPer1000 += 1000 * share * must(irma.Builtin().Error(truth, o.Answer.Code))
		gaps[int(10*o.Answer.Confidence)] += share * (o.Answer.Confidence - right)
		if o.Answer.Code == truth {
			s.exact += share
		}
		if o.Answer.Confidence >= tagger.DefaultThreshold {
			s.reported += share
			s.reportedRight += share * right
		}
		for _, j := range o.Similar[:5] {
			if examples[j].Code == truth {
				s.precisionAt5 += share / 5
			}
		}
	}
	for _, gap := range gaps {
		s.calibration += math.Abs(gap)
	}
	s.reportedRight /= s.reported
	return s
}

func atLeast(t *testing.T, what string, got, limit float64) {
	t.Helper()
	if t.Logf("%s: %.3f", what, got); !(got >= limit) {
		t.Errorf("%s is below %v", what, limit)
	}
}

func atMost(t *testing.T, what string, got, limit float64) {
	t.Helper()
	if t.Logf("%s: %.3f", what, got); !(got <= limit) {
		t.Errorf("%s is above %v", what, limit)
	}
}
