package tagger

import (
	"errors"

	"example.com/akin/features/irma"
	"example.com/akin/features/radiograph"
	"example.com/akin/features/witness"
)

// DefaultThreshold is the least Confidence at which an answer may enter a patient's record unreviewed.
const DefaultThreshold = 0.95

// An Answer is what a model says about one image.
type Answer struct {
	// Code has wildcards where the model is unsure, or was taught nothing.
	Code irma.Code
	// Confidence is the probability that Code states no wrong position. It is 0 if Code states nothing.
	Confidence float64
	// Axes holds the same for each axis.
	Axes [4]float64
	// Unfamiliar marks an image unlike the training set. Its Code states nothing.
	Unfamiliar bool
	// Unusual marks an image that is not Unfamiliar, but is farther from the training set than nine in ten of that
	// set's own images are from the rest. Only the default method sets it.
	Unusual bool
	// Neighbours are the most similar of the training examples that the model keeps, nearest first.
	Neighbours []Neighbour
	// Belief belongs in the image's Case, where it sharpens Rerank.
	Belief []byte
	// Evidence is for weighing the pixels against a header. It is nil unless the examples had a Testimony.
	Evidence *witness.Evidence
}

// A Neighbour is a training example that resembles an image.
type Neighbour struct {
	ID       string
	Code     irma.Code
	Distance float64
}

// neighbourCount is the most Neighbours that an Answer has.
const neighbourCount = 5

// Info describes a model.
type Info struct {
	Method string
	// Encoder is the name of the encoder whose embeddings the model needs, or empty.
	Encoder string
	// Examples counts those whose code states something, and Classes their distinct codes.
	Examples, Classes int
}

// A Model annotates images. It never changes, so goroutines may share it.
type Model struct {
	info       Info
	method     method
	classifier classifier
	// verdicts holds the held-out verdict on each example of Train, by index.
	verdicts []Verdict
}

// A classifier is what a method has learnt. Its exported fields are saved in the model file.
type classifier interface {
	// answer chooses the code of an image, and says how far to trust it.
	answer(*observation) (Answer, error)
	// restore checks the fields that were read from a file, and derives the others.
	restore() error
}

// Info describes the model.
func (m *Model) Info() Info { return m.info }

// HeaderTrust returns how far the model trusts a header. It is the usual trust unless the examples had a Testimony.
func (m *Model) HeaderTrust() *witness.Trust {
	if c, ok := m.classifier.(*kernelClassifier); ok {
		return c.headerTrust
	}
	return new(witness.Trust)
}

// KnowsHeaders reports whether the examples had a Testimony.
func (m *Model) KnowsHeaders() bool { return m.subjects() != nil }

// Objections counts the examples which show that the model has learnt a systematic error of the headers.
// It holds back the body part of images like those.
func (m *Model) Objections() int {
	if !m.KnowsHeaders() {
		return 0
	}
	return len(m.subjects().Objections)
}

func (m *Model) subjects() *subjectModel {
	if c, ok := m.classifier.(*kernelClassifier); ok {
		return c.Subjects
	}
	return nil
}

// Annotate answers for a working copy and the Case that Describe made of it.
func (m *Model) Annotate(view *radiograph.View, c Case) (Answer, error) {
	if !hasPixels(view) {
		return Answer{}, errNoPixels
	}
	o := m.method.observe(view, c.Embedding)
	o.reload = func() (*radiograph.View, error) { return view, nil }
	return m.classifier.answer(o)
}

var errNoPixels = errors.New("the image has no pixels")

func hasPixels(view *radiograph.View) bool {
	img := view.Image()
	return img != nil && !img.Rect.Empty()
}
