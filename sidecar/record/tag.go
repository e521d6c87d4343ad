package record

import (
	"time"

	"example.com/akin/features/irma"
	"example.com/akin/features/tagger"
)

// Tagging is a model's answer for a radiograph. It is stored as JSON.
type Tagging struct {
	Model string `json:"model"`
	// Code is PixelCode with the side and the technique that the header gives.
	Code       irma.Code `json:"code"`
	PixelCode  irma.Code `json:"pixel_code"`
	Confidence float64   `json:"confidence"`
	// Axes has the confidence of each axis.
	Axes [4]float64 `json:"axes"`
	// Unfamiliar tells that the image is unlike those that the model learnt from.
	Unfamiliar     bool            `json:"unfamiliar,omitempty"`
	Neighbours     []Neighbour     `json:"neighbours,omitempty"`
	Contradictions []Contradiction `json:"contradictions,omitempty"`
}

// Neighbour is a training example that supports an answer. It is stored as JSON.
type Neighbour struct {
	Example  string    `json:"example"`
	Code     irma.Code `json:"code"`
	Distance float64   `json:"distance"`
}

// Correction is the person's code that is in force for a radiograph, as its [Work] gives it. It is stored as JSON.
type Correction struct {
	Code irma.Code `json:"code"`
	By   string    `json:"by"`
	At   time.Time `json:"at"`
}

// Tagged tells whether a model or a person has given the image a code.
func (i *Instance) Tagged() bool { return i.Tagging != nil || i.Correction != nil }

// Tag returns the code that stands for the image, and how sure it is. A person's code outranks the model's.
func (i *Instance) Tag() (code irma.Code, confidence float64) {
	switch {
	case i.Correction != nil:
		return i.Correction.Code, 1
	case i.Tagging != nil:
		return i.Tagging.Code, i.Tagging.Confidence
	}
	return irma.Unknown, 0
}

// Model returns the name of the model that tagged the image, or "".
func (i *Instance) Model() string {
	if i.Tagging == nil {
		return ""
	}
	return i.Tagging.Model
}

// Disputed tells that the pixels contradict the header, and that no person has decided between them.
func (i *Instance) Disputed() bool {
	return i.Correction == nil && i.Tagging != nil && len(i.Tagging.Contradictions) > 0
}

// Versions names a model and a pretrained encoder. Either is "" where there is none.
type Versions struct{ Model, Encoder string }

// Signature is what a search compares of a radiograph.
type Signature struct {
	tagger.Case
	// Versions names the model that made the belief, and the encoder that made the embedding.
	// The store reads them from the instance, and does not write them with the signature.
	Versions
}
