package tagger_test

import (
	"encoding/csv"
	"flag"
	"image"
	_ "image/jpeg"
	_ "image/png"
	"math"
	"os"
	"runtime/debug"
	"slices"
	"sync"
	"testing"

	"example.com/akin/features/encoder"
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

var encoderFolder = flag.String("encoder", "", "measure accuracy with the encoder whose weights are in this `folder`")

// measured returns the options that the accuracy tests measure.
var measured = sync.OnceValue(func() (opts tagger.Options) {
	if *encoderFolder != "" {
		opts.Encoder = must(encoder.Load(*encoderFolder))
	}
	return opts
})

// workingCopies spares decoding an image for each test. No test runs in parallel.
var workingCopies = map[string]*image.Gray{}

func readImage(path string) *image.Gray {
	if workingCopies[path] == nil {
		file := must(os.Open(path))
		defer file.Close()
		img, _, err := image.Decode(file)
		workingCopies[path] = radiograph.WorkingCopy(must(img, err))
	}
	return workingCopies[path]
}

// readLabels returns the rows of a data set's labels.csv, and an example without a code for each.
func readLabels(t testing.TB, set string) (rows [][]string, examples []tagger.Example) {
	info, _ := debug.ReadBuildInfo()
	race := info != nil && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	if testing.Short() || race {
		t.Skip("too slow for -short or -race")
	}
	file := must(os.Open(testrig.Data(t, set, "labels.csv")))
	defer file.Close()
	rows = must(csv.NewReader(file).ReadAll())[1:]
	for _, row := range rows {
		img := readImage(testrig.Data(t, set, row[0]))
		examples = append(examples, tagger.Example{ID: row[0], Image: loaded(img)})
	}
	return rows, examples
}

// irmaSet returns the IRMA images as a person's labels, and the fold of each.
func irmaSet(t testing.TB) (examples []tagger.Example, folds []string) {
	rows, examples := readLabels(t, "irma")
	for i, row := range rows {
		code, fold := row[1], row[2]
		examples[i].Code = irma.MustParseCode(code)
		examples[i].Trusted = true
		folds = append(folds, fold)
	}
	return examples, folds
}

// unifespAnatomy gives each UNIFESP body part a code that conflicts with all the others.
var unifespAnatomy = map[string]string{
	"abdomen": "7", "ankle": "92", "cervical_spine": "31", "chest": "50", "clavicles": "511", "elbow": "44",
	"feet": "91", "finger": "411", "forearm": "43", "hand": "410", "hip": "96", "knee": "94", "lower_leg": "93",
	"lumbar_spine": "33", "pelvis": "8", "shoulder": "46", "sinus": "217", "skull": "20", "thigh": "95",
	"thoracic_spine": "32", "wrist": "42",
}

// unifespSet returns the body parts as header labels, and apart from them the images labelled "others".
func unifespSet(t testing.TB) (parts []tagger.Example, folds []string, others []tagger.Example) {
	rows, examples := readLabels(t, "unifesp")
	for i, row := range rows {
		bodyPart, patient, fold := row[1], row[2], row[3]
		e := examples[i]
		e.Code = irma.Unknown.WithAxis(irma.Anatomy, unifespAnatomy[bodyPart])
		e.Group = patient
		if e.Code.IsUnknown() {
			others = append(others, e)
		} else {
			parts = append(parts, e)
			folds = append(folds, fold)
		}
	}
	return parts, folds, others
}

// scores are the figures of docs/methods.md.
type scores struct {
	errorPer1000, precisionAt5 float64
	// complete is the share of answers that state all of the true code.
	complete float64
	// reported is the share of answers at DefaultThreshold or above.
	reported float64
	// reportedRight is the share of those that are right.
	reportedRight float64
	// calibration is the expected calibration error, in ten bins.
	calibration float64
}

func score(examples []tagger.Example, outcomes []tagger.Outcome) (s scores) {
	share := 1 / float64(len(examples))
	// gaps holds how far confidence exceeds being right, in each tenth of confidence and at exactly 1.
	var gaps [11]float64
	for i, o := range outcomes {
		truth := examples[i].Code
		right := count(!truth.Conflicts(o.Answer.Code) && !o.Answer.Code.IsUnknown())
		s.errorPer1000 += 1000 * share * must(irma.Builtin().Error(truth, o.Answer.Code))
		gaps[int(10*o.Answer.Confidence)] += share * (o.Answer.Confidence - right)
		if o.Answer.Confidence >= tagger.DefaultThreshold {
			s.reported += share
			s.reportedRight += share * right
		}
		if o.Answer.Code.Matches(truth) {
			s.complete += share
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

// count returns 1 for true and 0 for false.
func count(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// atLeast logs a figure, and fails if it is below a limit or NaN.
func atLeast(t *testing.T, what string, got, limit float64) {
	t.Helper()
	t.Logf("%s: %.3f", what, got)
	if !(got >= limit) {
		t.Errorf("%s is below %v", what, limit)
	}
}

// atMost logs a figure, and fails if it is above a limit or NaN.
func atMost(t *testing.T, what string, got, limit float64) {
	t.Helper()
	t.Logf("%s: %.3f", what, got)
	if !(got <= limit) {
		t.Errorf("%s is above %v", what, limit)
	}
}
