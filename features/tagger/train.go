package tagger

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"

	"example.com/akin/features/internal/algebra"
	"example.com/akin/features/internal/scratch"
	"example.com/akin/features/irma"
	"example.com/akin/features/radiograph"
	"example.com/akin/features/witness"
)

// The methods that Options can name.
const (
	MethodDefault        = "default"
	MethodRelativeVector = "relative-vector"
)

// An Example is a labelled image.
type Example struct {
	// ID is shown in errors and in Neighbours, and is saved in the model.
	ID string
	// Group names the patient, whose images stay together in every inner split. Empty is a group of its own.
	Group string
	// Code may be partial on any axis. An example whose code states nothing is not learnt from.
	Code irma.Code
	// Trusted marks a person's label, as against one derived from a header.
	Trusted bool
	// Testimony is what the image's header and people say. If every example has one, the default method also learns how
	// far to trust the headers, and its answers have Evidence.
	Testimony *witness.Testimony
	// Image loads the working copy. Several goroutines load images at once.
	Image func() (*image.Gray, error)
	// Embedding is the image's stored result of Embed with Options.Encoder. If nil, it is computed.
	Embedding []float32
	// LoadEmbedding stands in for Embedding where there are too many examples to hold them all. It may be nil, and it
	// may return nil or ErrWithdrawn.
	LoadEmbedding func() ([]float32, error)
}

// ErrWithdrawn is what an Example's Image returns if the image has ceased to be available. Train then goes on without
// that example, so that one lost image does not undo a long training.
var ErrWithdrawn = errors.New("the example is withdrawn")

// view loads the example's image.
func (e Example) view() (*radiograph.View, error) {
	img, err := e.Image()
	return radiograph.NewView(img), err
}

// Options steer training and evaluation. The zero value is the default method without an encoder.
type Options struct {
	Method  string
	Encoder Embedder
	// Hierarchy weighs the errors that an answer could make. Nil is the built-in one.
	Hierarchy *irma.Hierarchy
	// Progress is called as work proceeds, never by two goroutines at once.
	Progress func(done, total int)
	// TemporaryFolder is where more than a few thousand examples keep their intermediate results, about 50 kB each.
	// Empty is the system's temporary folder.
	TemporaryFolder string
}

// An observation is what a method has computed from an image.
type observation struct {
	// paper is set by the relative-vector method, and cues and embedding by the default one.
	paper     *paperFeatures
	cues      radiograph.Cues
	embedding []float32
	// reload returns the image again, for the few that are tried as two exposures.
	reload func() (*radiograph.View, error)
}

// A sample is an example together with what a method has computed from its image.
type sample struct {
	Example
	stored *storedObservation
}

// withdrawn tells that the example's image could not be loaded.
func (s sample) withdrawn() bool { return s.stored == nil }

// A method is a way to learn.
type method struct {
	name string
	// newClassifier returns an empty classifier, for a model file to be decoded into.
	newClassifier func() classifier
	// observe computes all that the method needs to know of an image.
	observe func(view *radiograph.View, embedding []float32) *observation
	// fit learns from samples that all have a code.
	fit func(context.Context, *scratch.Space, []sample, Options) (*Model, error)
	// usesEncoder says whether the method uses an encoder when there is one.
	usesEncoder bool
}

func methodNamed(name string) (method, error) {
	switch name {
	case "", MethodDefault:
		return defaultMethod, nil
	case MethodRelativeVector:
		return paperMethod, nil
	}
	return method{}, fmt.Errorf("unknown method %q: use %s or %s", name, MethodDefault, MethodRelativeVector)
}

var errNoExamples = errors.New("no example has a code to learn from")

// Train learns a model on all cores. The same examples in the same order give the same model.
func Train(ctx context.Context, examples []Example, opts Options) (*Model, error) {
	learner, err := methodNamed(opts.Method)
	if err != nil {
		return nil, err
	}
	if !learner.usesEncoder {
		opts.Encoder = nil
	}
	var model *Model
	err = withScratch(ctx, len(examples), opts, func(ctx context.Context, space *scratch.Space) (err error) {
		model, err = learner.observeAndTrain(ctx, space, examples, opts)
		return err
	})
	if err != nil {
		return nil, err
	}
	return model, nil
}

// observeAndTrain does the work of Train. It keeps the observations in space.
func (m method) observeAndTrain(
	ctx context.Context, space *scratch.Space, examples []Example, opts Options,
) (*Model, error) {
	progress := newProgress(opts.Progress, len(examples)+1)
	samples := make([]sample, len(examples))
	err := algebra.Parallel(ctx, len(examples), func(i int) error {
		view, embedding, err := examples[i].load(opts.Encoder)
		if err == nil {
			samples[i] = m.sample(space, examples[i], view, embedding)
		} else if !errors.Is(err, ErrWithdrawn) {
			return fmt.Errorf("example %s: %w", examples[i].ID, err)
		}
		progress.step()
		return nil
	})
	if err != nil {
		return nil, err
	}
	// A withdrawn example's sample has no code, so it is not learnt from.
	for i := range samples {
		if samples[i].withdrawn() {
			samples[i].Code = irma.Unknown
		}
	}
	model, err := m.train(ctx, samples, opts)
	if err != nil {
		return nil, err
	}
	if err := model.completeVerdicts(ctx, samples); err != nil {
		return nil, err
	}
	progress.step()
	return model, nil
}

// sample observes an example's image.
func (m method) sample(space *scratch.Space, e Example, view *radiograph.View, embedding []float32) sample {
	s := sample{Example: e, stored: storeObservation(space, m.observe(view, embedding))}
	s.Code = canonical(s.Code)
	return s
}

// train fits a model to the samples that have a code.
func (m method) train(ctx context.Context, samples []sample, opts Options) (*Model, error) {
	samples = slices.DeleteFunc(slices.Clone(samples), func(s sample) bool { return s.Code.IsUnknown() })
	if len(samples) == 0 {
		return nil, errNoExamples
	}
	if opts.Hierarchy == nil {
		opts.Hierarchy = irma.Builtin()
	}
	var model *Model
	err := withScratch(ctx, len(samples), opts, func(ctx context.Context, space *scratch.Space) (err error) {
		model, err = m.fit(ctx, space, samples, opts)
		return err
	})
	if err != nil {
		return nil, err
	}
	classes := map[irma.Code]bool{}
	for _, s := range samples {
		classes[s.Code] = true
	}
	model.method = m
	model.info = Info{Method: m.name, Examples: len(samples), Classes: len(classes)}
	if m.usesEncoder && opts.Encoder != nil {
		model.info.Encoder = opts.Encoder.Name()
	}
	return model, nil
}

// groupsOf returns the group of each sample. Groups are numbered from 0, in order of appearance.
func groupsOf(samples []sample) []int {
	groups := make([]int, len(samples))
	numbers := map[string]int{}
	next := 0
	for i, s := range samples {
		number, known := numbers[s.Group]
		if !known || s.Group == "" {
			number = next
			numbers[s.Group] = number
			next++
		}
		groups[i] = number
	}
	return groups
}
