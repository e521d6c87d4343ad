package tagger_test

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/akin/features/irma"
	"example.com/akin/features/radiograph"
	"example.com/akin/features/tagger"
)

// eachSetup runs a test with both methods, and with an encoder.
func eachSetup(t *testing.T, test func(*testing.T, tagger.Options)) {
	for name, opts := range map[string]tagger.Options{
		"default": {},
		"encoder": {Encoder: columnMeans{}},
		"paper":   {Method: tagger.MethodRelativeVector},
	} {
		t.Run(name, func(t *testing.T) { test(t, opts) })
	}
}

func train(t *testing.T, examples []tagger.Example) *tagger.Model {
	return must(tagger.Train(t.Context(), examples, tagger.Options{}))
}

func wantCode(t *testing.T, what string, answer tagger.Answer, want string) {
	t.Helper()
	if answer.Code.String() != want {
		t.Errorf("%s is %s at %.2f, want %s", what, answer.Code, answer.Confidence, want)
	}
}

func TestCrossValidationGivesTheAnswersOfASavedModel(t *testing.T) {
	eachSetup(t, func(t *testing.T, opts tagger.Options) {
		examples := phantoms(4, chest, skull, leftHand)
		var folds []string
		var halves [2][]tagger.Example
		for i, e := range examples {
			folds = append(folds, fmt.Sprint(i%2))
			halves[i%2] = append(halves[i%2], e)
		}
		outcomes := must(tagger.CrossValidate(t.Context(), examples, folds, opts))
		// The model must not depend on the number of cores either.
		cores := runtime.GOMAXPROCS(3)
		defer runtime.GOMAXPROCS(cores)
		trained := must(tagger.Train(t.Context(), halves[1], opts))
		model := must(tagger.UnmarshalModel(must(trained.MarshalBinary())))
		if model.Info() != trained.Info() || model.Info().Examples != 6 || model.Info().Classes != 3 {
			t.Errorf("the model is %+v, and was %+v", model.Info(), trained.Info())
		}
		for i, o := range must(tagger.Test(t.Context(), model, halves[0], opts)) {
			// The example's index among all is twice that in its half.
			index := 2 * i
			if diff := cmp.Diff(outcomes[index].Answer, o.Answer); diff != "" {
				t.Errorf("example %d: %s", index, diff)
			}
			similar := outcomes[index].Similar
			if len(similar) != 10 || slices.Contains(similar, index) || examples[similar[0]].Code != examples[index].Code {
				t.Errorf("example %d resembles %v", index, similar)
			}
		}
	})
}

func TestOneExampleTrainsButEarnsNoReport(t *testing.T) {
	eachSetup(t, func(t *testing.T, opts tagger.Options) {
		trained := must(tagger.Train(t.Context(), phantoms(1, skull), opts))
		model := must(tagger.UnmarshalModel(must(trained.MarshalBinary())))
		view := radiograph.NewView(phantom(skull, 0))
		answer := must(model.Annotate(view, tagger.Describe(view, opts.Encoder)))
		wantCode(t, "the example itself", answer, skull)
		if !(answer.Confidence < tagger.DefaultThreshold) {
			t.Errorf("the confidence is %v", answer.Confidence)
		}
	})
}

func TestCopiesDoNotMakeEverythingElseUnfamiliar(t *testing.T) {
	model := train(t, slices.Repeat(phantoms(2, chest, skull), 6))
	wantCode(t, "a new skull", annotate(model, phantom(skull, 50)), skull)
}

func TestWhatIsNoRadiographGetsNoCode(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	img := phantom(chest, 0)
	strangers := map[string]*image.Gray{
		"blank":        remap(img, func(int, int) uint8 { return 90 }),
		"noise":        remap(img, func(int, int) uint8 { return uint8(r.Uint32()) }),
		"checkerboard": remap(img, func(x, y int) uint8 { return uint8((x/16 + y/16) % 2 * 200) }),
		"one pixel":    image.NewGray(image.Rect(0, 0, 1, 1)),
		"a sliver":     img.SubImage(image.Rect(60, 0, 62, 128)).(*image.Gray),
	}
	for _, examples := range [][]tagger.Example{phantoms(6, chest, skull, leftHand), phantoms(6, chest)} {
		model := train(t, examples)
		for name, stranger := range strangers {
			a := annotate(model, stranger)
			if !a.Unfamiliar || a.Code != irma.Unknown || a.Confidence != 0 || a.Axes != [4]float64{} {
				t.Errorf("%s among %d examples: %+v", name, len(examples), a)
			}
		}
	}
}

func TestAnImageIsUnusualBeforeItIsUnfamiliar(t *testing.T) {
	model := train(t, phantoms(6, chest, skull, leftHand))
	img := phantom(chest, 0)
	// The chest fades into a checkerboard, step by step.
	var seen []string
	const steps = 200
	for step := 0; step <= steps && !slices.Contains(seen, "unfamiliar"); step++ {
		faded := remap(img, func(x, y int) uint8 {
			square := (x/16 + y/16) % 2 * 200
			return uint8((int(img.GrayAt(x, y).Y)*(steps-step) + square*step) / steps)
		})
		answer := annotate(model, faded)
		switch {
		case answer.Unfamiliar:
			seen = append(seen, "unfamiliar")
		case answer.Unusual:
			seen = append(seen, "unusual")
		default:
			seen = append(seen, "usual")
		}
	}
	if !slices.Equal(slices.Compact(slices.Clone(seen)), []string{"usual", "unusual", "unfamiliar"}) {
		t.Errorf("got %v", seen)
	}
}

func TestLeftHandsTeachTheRightHand(t *testing.T) {
	model := train(t, phantoms(6, chest, skull, leftHand))
	wantCode(t, "a left hand", annotate(model, phantom(leftHand, 50)), leftHand)
	a := annotate(model, mirror(phantom(leftHand, 50)))
	if !a.Code.Matches(irma.MustParseCode("1121-110-41*-700")) || a.Code.Side() == irma.Left {
		t.Errorf("its mirror image is %s", a.Code)
	}
}

// headers returns examples whose codes keep only the anatomy.
func headers(n int, codes ...string) []tagger.Example {
	examples := phantoms(n, codes...)
	for i, e := range examples {
		examples[i].Trusted = false
		examples[i].Code = irma.Unknown.WithAxis(irma.Anatomy, e.Code.Axis(irma.Anatomy))
	}
	return examples
}

func TestAxesThatNobodyLabelledStayOpen(t *testing.T) {
	examples := headers(12, chest, skull)
	// One corrected example is too few to teach the other axes.
	examples[0].Code = irma.MustParseCode(chest)
	examples[0].Trusted = true
	answer := annotate(train(t, examples), phantom(chest, 50))
	wantCode(t, "a chest", answer, "****-***-500-***")
	if answer.Axes[irma.Direction] != 0 || answer.Confidence < 0.8 {
		t.Errorf("%+v", answer)
	}
}

func TestAViewSpreadsOnlyToImagesLikeThoseThatNameIt(t *testing.T) {
	examples := headers(40, chest, chestSide, skull)
	for i := range 20 {
		examples[i].Code = irma.MustParseCode("****-110-500-***")
	}
	model := train(t, examples)
	for seed := 50; seed < 55; seed++ {
		wantCode(t, "a frontal chest", annotate(model, phantom(chest, seed)), "****-110-500-***")
		wantCode(t, "a lateral chest", annotate(model, phantom(chestSide, seed)), "****-***-500-***")
	}
}

func TestWrongHeadersAreFoundAndNotLearnt(t *testing.T) {
	examples := headers(14, chest, skull, leftHand)
	// One patient has three copies of a chest that all say skull. They must not count as evidence for each other.
	skullCode := examples[14].Code
	wrong := tagger.Example{Group: "patient", Code: skullCode, Image: loaded(phantom(chest, 50))}
	unlabelled := tagger.Example{Image: loaded(phantom(skull, 50))}
	examples = append(examples, wrong, wrong, unlabelled, wrong)
	model := train(t, examples)
	for i, v := range model.HeldOut() {
		flagged := v.Doubt[irma.Anatomy] >= tagger.DefaultAuditCut
		isWrong := examples[i].Group == wrong.Group
		if flagged != isWrong || v.Doubt[irma.Direction] != 0 {
			t.Errorf("example %d has doubts %.2f", i, v.Doubt)
		}
	}
	wantCode(t, "the unlabelled skull", model.HeldOut()[44].Answer, "****-***-200-***")
	wantCode(t, "the mislabelled chest, held out,", model.HeldOut()[45].Answer, "****-***-500-***")
	wantCode(t, "the mislabelled chest", annotate(model, phantom(chest, 50)), "****-***-500-***")
}

func TestCodesBeyondTheHierarchyTrain(t *testing.T) {
	const beyond = "318a-zzz-z1z-9z0"
	examples := phantoms(5, skull, chest)
	for i := range 5 {
		examples[i].Code = irma.MustParseCode(beyond)
	}
	wantCode(t, "the new class", annotate(train(t, examples), phantom(skull, 50)), beyond)
}

func TestBadInputIsRefusedWithItsCause(t *testing.T) {
	refused := func(want string, err error) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error about %q", err, want)
		}
	}
	ctx := t.Context()
	good := phantoms(2, skull)
	failToLoad := func() (*image.Gray, error) { return nil, errors.New("gone") }
	broken := tagger.Example{ID: "x.png", Code: good[0].Code, Image: failToLoad}
	short := tagger.Example{ID: "y.png", Code: good[0].Code, Image: good[0].Image, Embedding: []float32{1}}
	for want, c := range map[string]struct {
		examples []tagger.Example
		opts     tagger.Options
	}{
		"no example has a code": {[]tagger.Example{{Image: good[0].Image}}, tagger.Options{}},
		"x.png: gone":           {[]tagger.Example{broken}, tagger.Options{}},
		"y.png: the model":      {append(good[:2:2], short), tagger.Options{Encoder: columnMeans{}}},
		`unknown method "svm"`:  {good, tagger.Options{Method: "svm"}},
	} {
		_, err := tagger.Train(ctx, c.examples, c.opts)
		refused(want, err)
	}

	cancelled, cancel := context.WithCancel(ctx)
	cancelOnceLoaded := func(done, _ int) {
		if done == len(good) {
			cancel()
		}
	}
	_, err := tagger.Train(cancelled, good, tagger.Options{Progress: cancelOnceLoaded})
	refused("canceled", err)
	_, err = tagger.CrossValidate(ctx, good, []string{"a", "a"}, tagger.Options{})
	refused("two folds", err)

	model := must(tagger.Train(ctx, good, tagger.Options{Encoder: columnMeans{}}))
	_, err = model.Annotate(radiograph.NewView(phantom(skull, 0)), tagger.Case{})
	refused("needs an embedding by the encoder column-means", err)
	_, err = model.Annotate(radiograph.NewView(nil), tagger.Case{})
	refused("no pixels", err)
	_, err = tagger.Test(ctx, model, good, tagger.Options{})
	refused("needs the encoder column-means", err)
}

func TestRerankPutsTheSameImageAtZeroWhateverItLacks(t *testing.T) {
	model := train(t, phantoms(4, chest, skull))
	describe := func(code string, seed int) tagger.Case {
		c := tagger.Describe(radiograph.NewView(phantom(code, seed)), columnMeans{})
		c.Belief = annotate(model, phantom(code, seed)).Belief
		return c
	}
	query := describe(skull, 50)
	alike := describe(skull, 51)
	unlike := describe(chest, 50)
	bare := func(c tagger.Case) tagger.Case { return tagger.Case{Signature: c.Signature} }
	mangled := bare(unlike)
	mangled.Embedding = make([]float32, 16)
	mangled.Belief = []byte{1, 2, 3, 4, 5, 6, 7}

	d := tagger.Rerank(query, []tagger.Case{query, bare(query), alike, bare(alike), bare(unlike), unlike, mangled, {}})
	toItself, toAlike, toOthers := d[:2], d[2:4], d[4:]
	inOrder := toAlike[0] > 0 && slices.Max(toAlike) < slices.Min(toOthers)
	if toItself[0] != 0 || toItself[1] != 0 || !inOrder {
		t.Errorf("the distances are %.3f", d)
	}
}
