package tagger_test

import (
	"image"
	"reflect"
	"testing"

	"example.com/akin/features/irma"
	"example.com/akin/features/radiograph"
	"example.com/akin/features/tagger"
	"example.com/akin/internal/testrig"
)

var quarterTurns = []radiograph.Turn{radiograph.QuarterRight, radiograph.UpsideDown, radiograph.QuarterLeft}

func annotateUpright(model *tagger.Model, img *image.Gray, encoder tagger.Embedder) tagger.UprightAnswer {
	view := radiograph.NewView(img)
	return must(model.AnnotateUpright(view, tagger.Describe(view, encoder), encoder))
}

func TestATurnedImageGetsTheAnswerAndTheCaseOfTheUprightOne(t *testing.T) {
	for _, encoder := range []tagger.Embedder{nil, columnMeans{}} {
		model := must(tagger.Train(t.Context(), phantoms(12, chest, skull, leftHand), tagger.Options{Encoder: encoder}))
		img := phantom(leftHand, 100)
		want := annotateUpright(model, img, encoder)
		if want.Turn != radiograph.Upright || want.Code.String() != leftHand {
			t.Fatalf("the upright hand is %s, turned by %d", want.Code, want.Turn)
		}
		for _, turn := range quarterTurns {
			want.Turn = turn
			got := annotateUpright(model, turn.Apply(img), encoder)
			if !reflect.DeepEqual(got, want) {
				t.Errorf("turned by %d: %s at %v, turned by %d", turn, got.Code, got.Confidence, got.Turn)
			}
		}
	}
}

func TestAnImageThatWasLearntOnItsSideIsFoundToBeTurned(t *testing.T) {
	examples := phantoms(12, chest, skull, leftHand)
	turned := radiograph.QuarterLeft.Apply(phantom(chest, 0))
	examples[0].Image = loaded(turned)
	model := must(tagger.Train(t.Context(), examples, tagger.Options{}))
	if got := annotateUpright(model, turned, nil); got.Turn != radiograph.QuarterLeft {
		t.Errorf("it is turned by %d", got.Turn)
	}
}

func TestPatternsGetNoTag(t *testing.T) {
	model := must(tagger.Train(t.Context(), phantoms(12, chest, skull, leftHand), tagger.Options{}))
	for name, img := range testPatterns(2, 1) {
		got := annotateUpright(model, img, nil)
		if !got.TestPattern || !got.Code.IsUnknown() {
			t.Errorf("%s is %s, and known as a pattern: %v", name, got.Code, got.TestPattern)
		}
	}
}

// A tally counts answers against the true codes.
type tally struct {
	answers, errors, rightTurns float64
	// right counts the answers that state a body region and no wrong position, and complete those with the whole code.
	right, complete           float64
	confident, confidentWrong float64
}

func (c *tally) add(truth irma.Code, answer tagger.Answer, rightTurn bool) {
	wrong := truth.Conflicts(answer.Code)
	confident := answer.Confidence >= tagger.DefaultThreshold
	c.answers++
	c.errors += must(irma.Builtin().Error(truth, answer.Code))
	c.rightTurns += count(rightTurn)
	c.right += count(!wrong && answer.Code.Stated(irma.Anatomy) != "")
	c.complete += count(answer.Code.Matches(truth))
	c.confident += count(confident)
	c.confidentWrong += count(confident && wrong)
}

func (c *tally) errorPer1000() float64 { return 1000 * c.errors / c.answers }

func (c *tally) log(t *testing.T, what string) {
	t.Helper()
	percent := 100 / c.answers
	t.Logf("%s: error %.1f, turn right %.1f%%, right %.1f%%, whole code %.1f%%, wrong %.0f of %.0f confident",
		what, c.errorPer1000(), percent*c.rightTurns, percent*c.right, percent*c.complete, c.confidentWrong, c.confident)
}

// turnTallies hold the answers for upright and for turned images, without a search for the turn and with one.
type turnTallies struct{ uprightAsGiven, turnedAsGiven, upright, turned tally }

func (c *turnTallies) log(t *testing.T, folds string) {
	t.Helper()
	c.uprightAsGiven.log(t, folds+", upright, taken as given")
	c.upright.log(t, folds+", upright")
	c.turnedAsGiven.log(t, folds+", turned, taken as given")
	c.turned.log(t, folds+", turned")
}

// add answers for an upright example, and for its three turns.
func (c *turnTallies) add(model *tagger.Model, e tagger.Example) {
	encoder := measured().Encoder
	answerFor := func(turn radiograph.Turn, asGiven, upright *tally) {
		view := radiograph.NewView(turn.Apply(must(e.Image())))
		described := tagger.Describe(view, encoder)
		asGiven.add(e.Code, must(model.Annotate(view, described)), turn == radiograph.Upright)
		answer := must(model.AnnotateUpright(view, described, encoder))
		upright.add(e.Code, answer.Answer, answer.Turn == turn)
	}
	answerFor(radiograph.Upright, &c.uprightAsGiven, &c.upright)
	for _, turn := range quarterTurns {
		answerFor(turn, &c.turnedAsGiven, &c.turned)
	}
}

func TestQuarterTurnsOnIRMA(t *testing.T) {
	testrig.Slow(t)
	examples, folds := irmaSet(t)
	for name, testFolds := range map[string][]string{"folds 0 to 2": {"0", "1", "2"}, "folds 3 and 4": {"3", "4"}} {
		var c turnTallies
		for _, fold := range testFolds {
			training, test := splitAt(examples, folds, fold)
			model := must(tagger.Train(t.Context(), training, measured()))
			for _, e := range test {
				c.add(model, e)
			}
		}
		c.log(t, name)
		// The aims are no rise, 0.85 right and 0.01 wrong. These limits guard what is reached on folds 3 and 4.
		rise := c.upright.errorPer1000() - c.uprightAsGiven.errorPer1000()
		atMost(t, name+": rise of the error on upright images", rise, 1.5)
		atLeast(t, name+": turned and right", c.turned.right/c.turned.answers, 0.81)
		atMost(t, name+": wrong among the confident", c.turned.confidentWrong/c.turned.confident, 0.022)
	}
}

// splitAt returns the examples outside a fold, and those in it.
func splitAt(examples []tagger.Example, folds []string, fold string) (training, test []tagger.Example) {
	for i, e := range examples {
		if folds[i] == fold {
			test = append(test, e)
		} else {
			training = append(training, e)
		}
	}
	return training, test
}

func TestPatternsAreToldFromRadiographs(t *testing.T) {
	testrig.Slow(t)
	examples, folds := irmaSet(t)
	parts, _, _ := unifespSet(t)
	for _, e := range append(parts, examples...) {
		if radiograph.NewView(must(e.Image())).IsTestPattern() {
			t.Errorf("%s is taken for a test pattern", e.ID)
		}
	}

	training, _ := splitAt(examples, folds, "0")
	model := must(tagger.Train(t.Context(), training, tagger.Options{}))
	// The limits were chosen on the patterns of seeds 1 and 1000.
	patterns := testPatterns(12, 2000)
	var taggedAsGiven, recognised, tagged, confident float64
	for name, img := range patterns {
		answer := annotateUpright(model, img, nil)
		taggedAsGiven += count(!annotate(model, img).Code.IsUnknown())
		recognised += count(answer.TestPattern)
		tagged += count(!answer.Code.IsUnknown())
		confident += count(answer.Confidence >= tagger.DefaultThreshold)
		if !answer.TestPattern {
			t.Logf("%s is not recognised, and is %s at %.2f", name, answer.Code, answer.Confidence)
		}
	}
	t.Logf("of %d patterns, the model alone tags %.0f", len(patterns), taggedAsGiven)
	atLeast(t, "recognised", recognised, 0.95*float64(len(patterns)))
	atMost(t, "tagged", tagged, 4)
	atMost(t, "tagged with confidence", confident, 0)
}

// BenchmarkTurns describes and answers for the images of one IRMA fold.
func BenchmarkTurns(b *testing.B) {
	examples, folds := irmaSet(b)
	training, test := splitAt(examples, folds, "0")
	model := must(tagger.Train(b.Context(), training, tagger.Options{}))
	var upright, turned []*image.Gray
	for _, e := range test {
		upright = append(upright, must(e.Image()))
		turned = append(turned, radiograph.QuarterRight.Apply(must(e.Image())))
	}
	run := func(name string, images []*image.Gray, answer func(*image.Gray)) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				for _, img := range images {
					answer(img)
				}
			}
			b.ReportMetric(1000*b.Elapsed().Seconds()/float64(b.N*len(images)), "ms/image")
		})
	}
	run("as given", upright, func(img *image.Gray) { annotate(model, img) })
	run("upright", upright, func(img *image.Gray) { annotateUpright(model, img, nil) })
	run("turned", turned, func(img *image.Gray) { annotateUpright(model, img, nil) })
}
