package witness

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"example.com/akin/features/irma"
)

// Pixels is what a model makes of an image's pixels.
type Pixels struct {
	// Code is its answer, and Axes the confidence of each axis.
	Code irma.Code
	Axes [len(irma.Axes)]float64
	// Evidence is nil unless the model has learnt from the site's headers.
	Evidence *Evidence
	// LearntFrom tells that the image was a training example, and that all this is its held-out answer.
	LearntFrom bool
}

// Evidence is the probability of every subject by the pixels alone, in a form that is small enough to store as JSON.
type Evidence struct {
	// Surprise has a byte for each subject: minus the logarithm of its probability, times surpriseScale.
	Surprise []byte `json:"surprise"`
	// Suspect lists the body parts that the model may have been taught wrongly for images like this one.
	// See [Objection].
	Suspect []int `json:"suspect,omitempty"`
}

// surpriseScale keeps a probability to within 4%, down to one in a thousand million.
const surpriseScale = 12

// NewEvidence packs the probability of each subject.
func NewEvidence(p *Weights) *Evidence {
	e := &Evidence{Surprise: make([]byte, SubjectCount)}
	for subject, probability := range p {
		surprise := math.Round(-surpriseScale * math.Log(probability))
		e.Surprise[subject] = byte(min(max(surprise, 0), math.MaxUint8))
	}
	return e
}

// Probabilities returns the probability of each subject.
func (p Pixels) Probabilities() (w Weights) {
	if p.Evidence == nil || len(p.Evidence.Surprise) != SubjectCount {
		w = combine(p.spread(irma.Anatomy), p.spread(irma.Direction))
	} else {
		for subject, surprise := range p.Evidence.Surprise {
			w[subject] = math.Exp(-float64(surprise) / surpriseScale)
		}
	}
	w.normalise()
	return w
}

// spread gives the answered terms of an axis its confidence, and spreads the rest over all terms.
func (p Pixels) spread(axis irma.Axis) []float64 {
	// No answer rules the other terms out altogether, or a person's word could not prevail.
	const greatestConfidence = 0.9999
	weights := allowed(axis, p.Code)
	if weights == nil {
		return nil
	}
	confidence := min(p.Axes[axis], greatestConfidence)
	floats.Scale(confidence/floats.Sum(weights), weights)
	floats.AddConst((1-confidence)/float64(len(weights)), weights)
	return weights
}
