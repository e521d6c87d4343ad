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
	for name, opts := range map[string]tagger.Options{"default": {}, "encoder": {Encoder: columnMeans{}}, "paper": {Method: tagger.MethodRelativeVector}} {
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
			folds, halves[i%2] = append(folds, fmt.Sprint(i%2)), append(halves[i%2], e)
		}
		outcomes := must(tagger.CrossValidate(t.Context(), examples, folds, opts))
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
		trained := must(tagger.Train(t.Context(), halves[1], opts))
		model := must(tagger.UnmarshalModel(must(trained.MarshalBinary())))
		if model.Info() != trained.Info() || model.Info().Examples != 6 || model.Info().Classes != 3 {
			t.Errorf("the model is %+v, and was %+v", model.Info(), trained.Info())
		}
		for i, o := range must(tagger.Test(t.Context(), model, halves[0], opts)) {
			if diff := cmp.Diff(outcomes[2*i].Answer, o.Answer); diff != "" {
				t.Errorf("example %d: %s", 2*i, diff)
			}
			if similar := outcomes[2*i].Similar; len(similar) != 10 || slices.Contains(similar, 2*i) || examples[similar[0]].Code != examples[2*i].Code {
				t.Errorf("example %d resembles %v", 2*i, similar)
			}
		}
	})
}

func TestOneExampleTrainsButEarnsNoReport(t *testing.T) {
	eachSetup(t, func(t *testing.T, opts tagger.Options) {
		model, view := must(tagger.Train(t.Context(), phantoms(1, skull), opts)), radiograph.NewView(phantom(skull, 0))
		model = must(tagger.UnmarshalModel(must(model.MarshalBinary())))
		answer := must(model.Annotate(view, tagger.Describe(view, opts.Encoder)))
		if wantCode(t, "the example itself", answer, skull); !(answer.Confidence < tagger.DefaultThreshold) {
			t.Errorf("the confidence is %v", answer.Confidence)
		}
	})
}

func TestCopiesDoNotMakeEverythingElseUnfamiliar(t *testing.T) {
	model := train(t, slices.Repeat(phantoms(2, chest, skull), 6))
	wantCode(t, "a new skull", annotate(model, phantom(skull, 50)), skull)
}

func TestWhatIsNoRadiographGetsNoCode(t *testing.T) {
	r, img := rand.New(rand.NewPCG(1, 1)), phantom(chest, 0)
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
			if a := annotate(model, stranger); !a.Unfamiliar || a.Code != irma.Unknown || a.Confidence != 0 || a.Axes != [4]float64{} {
				t.Errorf("%s among %d examples: %+v", name, len(examples), a)
			}
		}
	}
}

func TestLeftHandsTeachTheRightHand(t *testing.T) {
	model := train(t, phantoms(6, chest, skull, leftHand))
	wantCode(t, "a left hand", annotate(model, phantom(leftHand, 50)), leftHand)
	if a := annotate(model, mirror(phantom(leftHand, 50))); !a.Code.Matches(irma.MustParseCode("1121-110-41*-700")) || a.Code.Side() == irma.Left {
		t.Errorf("its mirror image is %s", a.Code)
	}
}

// headers returns examples whose codes keep only the anatomy.
func headers(n int, codes ...string) []tagger.Example {
	examples := phantoms(n, codes...)
	for i, e := range examples {
		examples[i].Trusted, examples[i].Code = false, irma.Unknown.WithAxis(irma.Anatomy, e.Code.Axis(irma.Anatomy))
	}
	return examples
}

func TestAxesThatNobodyLabelledStayOpen(t *testing.T) {
	examples := headers(12, chest, skull)
	examples[0].Code, examples[0].Trusted = irma.MustParseCode(chest), true // one correction is no rule
	answer := annotate(train(t, examples), phantom(chest, 50))
	if wantCode(t, "a chest", answer, "****-***-500-***"); answer.Axes[irma.Direction] != 0 || answer.Confidence < 0.8 {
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
	// One patient has three copies of a chest that all say skull, and must not vouch for each other.
	wrong := tagger.Example{Group: "patient", Code: examples[14].Code, Image: loaded(phantom(chest, 50))}
	examples = append(examples, wrong, wrong, tagger.Example{Image: loaded(phantom(skull, 50))}, wrong)
	model := train(t, examples)
	for i, v := range model.HeldOut() {
		if flagged := v.Doubt[irma.Anatomy] >= tagger.DefaultAuditCut; flagged != (examples[i].Group != "") || v.Doubt[irma.Direction] != 0 {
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
	refused := func(want string, _ any, err error) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error about %q", err, want)
		}
	}
	ctx, good := t.Context(), phantoms(2, skull)
	broken := tagger.Example{ID: "x.png", Code: good[0].Code, Image: func() (*image.Gray, error) { return nil, errors.New("gone") }}
	short := tagger.Example{ID: "y.png", Code: good[0].Code, Image: good[0].Image, Embedding: []float32{1}}
	cancelled, cancel := context.WithCancel(ctx)
	for want, c := range map[string]struct {
		examples []tagger.Example
		opts     tagger.Options
	}{
		"no example has a code": {[]tagger.Example{{Image: good[0].Image}}, tagger.Options{}},
		"x.png: gone":           {[]tagger.Example{broken}, tagger.Options{}},
		"y.png: the model":      {append(good[:2:2], short), tagger.Options{Encoder: columnMeans{}}},
		`unknown method "svm"`:  {good, tagger.Options{Method: "svm"}},
	} {
		model, err := tagger.Train(ctx, c.examples, c.opts)
		refused(want, model, err)
	}
	model, err := tagger.Train(cancelled, good, tagger.Options{Progress: func(done, _ int) {
		if done == len(good) {
			cancel()
		}
	}})
	refused("canceled", model, err)
	outcomes, err := tagger.CrossValidate(ctx, good, []string{"a", "a"}, tagger.Options{})
	refused("two folds", outcomes, err)

	model = must(tagger.Train(ctx, good, tagger.Options{Encoder: columnMeans{}}))
	answer, err := model.Annotate(radiograph.NewView(phantom(skull, 0)), tagger.Case{})
	refused("needs an embedding by the encoder column-means", answer, err)
	answer, err = model.Annotate(radiograph.NewView(nil), tagger.Case{})
	refused("no pixels", answer, err)
	outcomes, err = tagger.Test(ctx, model, good, tagger.Options{})
	refused("needs the encoder column-means", outcomes, err)
}

func TestRerankPutsTheSameImageAtZeroWhateverItLacks(t *testing.T) {
	model := train(t, phantoms(4, chest, skull))
	describe := func(code string, seed int) tagger.Case {
		c := tagger.Describe(radiograph.NewView(phantom(code, seed)), columnMeans{})
		c.Belief = annotate(model, phantom(code, seed)).Belief
		return c
	}
	query, alike, unlike := describe(skull, 50), describe(skull, 51), describe(chest, 50)
	bare := func(c tagger.Case) tagger.Case { return tagger.Case{Signature: c.Signature} }
	mangled := tagger.Case{Signature: unlike.Signature, Embedding: make([]float32, 16), Belief: []byte{1, 2, 3, 4, 5, 6, 7}}
	d := tagger.Rerank(query, []tagger.Case{query, bare(query), alike, bare(alike), bare(unlike), unlike, mangled, {}})
	if d[0] != 0 || d[1] != 0 || !(d[2] > 0 && max(d[2], d[3]) < slices.Min(d[4:])) {
		t.Errorf("the distances are %.3f", d)
	}
}
