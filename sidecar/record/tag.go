package record

import (
	"time"

	"example.com/akin/features/irma"
	"example.com/akin/features/radiograph"
	"example.com/akin/features/tagger"
)

// Tagging is the one answer for a radiograph from a model, the header and teaching. It is stored as JSON.
type Tagging struct {
	Model string `json:"model"`
	// Code states each position that is likelier than not. PixelCode is the model's answer from the pixels alone.
	Code       irma.Code `json:"code"`
	PixelCode  irma.Code `json:"pixel_code"`
	Confidence float64   `json:"confidence"`
	// Axes has the confidence of each axis.
	Axes [4]float64 `json:"axes"`
	// Unfamiliar tells that the image is unlike those that the model learnt from.
	Unfamiliar bool `json:"unfamiliar,omitempty"`
	// Unusual tells that it is not unfamiliar, but is unlike most of them.
	Unusual bool `json:"unusual,omitempty"`

	Neighbours     []Neighbour     `json:"neighbours,omitempty"`
	Contradictions []Contradiction `json:"contradictions,omitempty"`

	// Judgement is what the model made of the pixels. It is nil in a tag that is from the pixels alone, as those of
	// earlier versions are. Such a tag lacks the next three fields too.
	Judgement *Judgement `json:"judgement,omitempty"`
	// Positions has, for each stated position of each axis, the probability that the axis is right up to there.
	Positions [4][]float64 `json:"positions,omitzero"`
	// PartConfidence is the probability that the body part is right, whatever its details.
	PartConfidence float64   `json:"part_confidence,omitempty"`
	Witnesses      []Witness `json:"witnesses,omitempty"`

	// Turn is how far the image is turned from upright. The rest of the tag is about the upright image.
	Turn radiograph.Turn `json:"turn,omitempty"`
	// TestPattern tells that the image is a geometric figure or noise. Its codes state nothing.
	TestPattern bool `json:"test_pattern,omitempty"`
}

// Sure returns the positions of the code whose probability reaches a threshold, and the probability that all of those
// are right.
func (t *Tagging) Sure(threshold float64) (code irma.Code, confidence float64) {
	if t.Judgement == nil {
		return t.Code, t.Confidence
	}
	code = irma.Unknown
	axes := [4]float64{1, 1, 1, 1}
	for _, axis := range irma.Axes {
		for position, probability := range t.Positions[axis] {
			if probability < threshold {
				break
			}
			code = code.WithAxis(axis, t.Code.Axis(axis)[:position+1])
			axes[axis] = probability
		}
	}
	if code.IsUnknown() {
		return code, 0
	}
	// The technique and the biosystem follow from the body part, and err with it.
	return code, min(axes[irma.Anatomy]*axes[irma.Direction], axes[irma.Technique], axes[irma.Biosystem])
}

// Witness is what one attribute of the header said about an image. It is stored as JSON.
type Witness struct {
	Attribute string `json:"attribute"`
	Text      string `json:"text"`
	// Codes has the body parts and the views that the text names.
	Codes []irma.Code `json:"codes,omitempty"`
	// Learnt tells that the last of those is what the site's other images have shown the text to mean.
	Learnt bool `json:"learnt,omitempty"`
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
func (i *Instance) Tagged() bool { return i.Tagging != nil || i.Correction != nil || i.Taught != nil }

// Tag returns the code that stands for the image, and how sure it is. A person's code outranks the model's.
func (i *Instance) Tag() (code irma.Code, confidence float64) {
	switch {
	case i.Correction != nil:
		return i.Correction.Code, 1
	case i.onlyTaught():
		return i.Taught.Code, 1
	case i.Tagging != nil:
		return i.Tagging.Code, i.Tagging.Confidence
	}
	return irma.Unknown, 0
}

// onlyTaught tells that the image was taught, and has no tagging in which that has been weighed.
func (i *Instance) onlyTaught() bool {
	return i.Taught != nil && (i.Tagging == nil || i.Tagging.Judgement == nil)
}

// weighedTagging returns the tagging if it stands for the image and comes from all witnesses, and otherwise nil.
func (i *Instance) weighedTagging() *Tagging {
	if i.Correction != nil || i.Tagging == nil || i.Tagging.Judgement == nil {
		return nil
	}
	return i.Tagging
}

// SureTag is [Instance.Tag] without the positions whose probability is below a threshold. It is what a report states.
func (i *Instance) SureTag(threshold float64) (code irma.Code, confidence float64) {
	if tagging := i.weighedTagging(); tagging != nil {
		return tagging.Sure(threshold)
	}
	return i.Tag()
}

// PartConfidence returns how sure the tag's body part is. That decides whether the image is reported or reviewed.
func (i *Instance) PartConfidence() float64 {
	if tagging := i.weighedTagging(); tagging != nil {
		return tagging.PartConfidence
	}
	_, confidence := i.Tag()
	return confidence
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
	decided := i.Correction != nil || (i.Taught != nil && i.Taught.Code.Stated(irma.Anatomy) != "")
	return !decided && i.Tagging != nil && len(i.Tagging.Contradictions) > 0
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

// ComparableWith returns the signature without the parts that another model or encoder has made.
// The beliefs of two models do not compare, and nor do the embeddings of two encoders.
func (s Signature) ComparableWith(versions Versions) tagger.Case {
	if s.Model != versions.Model {
		s.Belief = nil
	}
	if s.Encoder != versions.Encoder {
		s.Embedding = nil
	}
	return s.Case
}
