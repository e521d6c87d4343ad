package tagger

import (
	"errors"
	"image"
	"math"

	"gonum.org/v1/gonum/floats"

	"example.com/akin/features/irma"
	"example.com/akin/features/radiograph"
)

// defaultMethod is kernel ridge regression on each cue, joined by the head.
var defaultMethod = method{
	name:  MethodDefault,
	blank: func() classifier { return new(kernelClassifier) },
	observe: func(view *radiograph.View, embedding []float32) *observation {
		return &observation{cues: view.Cues(), embedding: embedding}
	},
	fit:    fitKernels,
	embeds: true,
}

// The places of the regressors.
const (
	evenPart = iota
	oddPart
	encoderPart
)

type kernelClassifier struct {
	// IDs and Codes are those of the landmarks.
	IDs   []string
	Codes []irma.Code

	Regressors []*regressor
	// Embeddings is nil without an encoder.
	Embeddings *embeddingScale
	Classes    *classes
	Head       head
	Costs      [len(irma.Axes)]costTable
	Trust      trust
	// These are squared distances to the nearest landmark. Nine in ten examples stay within Usual.
	// Beyond Familiar, an image is unlike them all.
	Usual, Familiar float64
	// LeastFooting is the footing below which the anatomy is withheld.
	LeastFooting float64
	// Boldness is the power to which probabilities are raised before a code is chosen.
	Boldness float64
}

// An opinion is all that is known of an image before a code is chosen.
type opinion struct {
	// p is the probability of each class.
	p []float64
	// neighbours are the nearest landmarks, and distance is the squared distance to the first.
	neighbours []Neighbour
	distance   float64
	blank      bool
}

func (c *kernelClassifier) answer(o *observation) (Answer, error) {
	view, err := c.opine(o.cues, o.embedding)
	if err != nil {
		return Answer{}, err
	}
	if !view.blank && view.distance > c.Usual && !c.givesRegion(view) {
		if view, err = c.reconsider(view, o); err != nil {
			return Answer{}, err
		}
	}
	answer := c.conclude(view)
	if !answer.Unfamiliar {
		answer.Belief = encodeBelief(c.Classes.Codes, c.Classes.settle(view.p))
	}
	return answer, nil
}

func (c *kernelClassifier) opine(cues radiograph.Cues, embedding []float32) (opinion, error) {
	vectors, err := c.vectors(cues, embedding)
	if err != nil {
		return opinion{}, err
	}
	o := opinion{blank: cues.Blank}
	scores := make([][]float32, len(vectors))
	for part, r := range c.Regressors {
		kernel := r.kernelRow(vectors[part])
		if scores[part] = r.scores(kernel); part == evenPart {
			o.neighbours, o.distance = c.neighbours(kernel, nil)
		}
	}
	o.p = c.Head.probabilities(c.Classes.evidence(byCue(scores), c.Classes.Counts))
	return o, nil
}

// reconsider tries a puzzling image as two exposures side by side on one plate. It returns the
// halves' joint opinion if each is more familiar than the whole, and together they settle the region.
func (c *kernelClassifier) reconsider(whole opinion, o *observation) (opinion, error) {
	view, err := o.reload()
	if err != nil {
		return whole, err
	}
	field := view.Field()
	left, right := field.Rect, field.Rect
	left.Max.X, right.Min.X = field.Rect.Dx()/2, field.Rect.Dx()/2
	joint := opinion{p: make([]float64, len(whole.p))}
	for _, area := range []image.Rectangle{right, left} {
		half, err := c.opine(radiograph.NewView(field.SubImage(area).(*image.Gray)).Cues(), o.embedding)
		if err != nil || half.blank || half.distance >= whole.distance {
			return whole, err
		}
		floats.AddScaled(joint.p, 0.5, half.p)
		joint.neighbours, joint.distance = half.neighbours, joint.distance+half.distance/2
	}
	if !c.givesRegion(joint) {
		return whole, nil
	}
	return joint, nil
}

// vectors returns an image's vector for each regressor.
func (c *kernelClassifier) vectors(cues radiograph.Cues, embedding []float32) ([][]int8, error) {
	vectors := [][]int8{evenPart: cues.Even, oddPart: cues.Odd}
	if c.Embeddings == nil {
		return vectors, nil
	}
	narrowed, err := c.Embeddings.narrow(embedding)
	return append(vectors, narrowed), err
}

// byCue groups the regressors' scores.
func byCue(scores [][]float32) []cueScores {
	cues := []cueScores{{scores[evenPart], scores[oddPart]}}
	if len(scores) > encoderPart {
		cues = append(cues, cueScores{even: scores[encoderPart]})
	}
	return cues
}

// neighbours returns the landmarks with the greatest even kernel, and the squared distance to the
// first, which is infinite if all are skipped. Their own distances are in units of the median.
func (c *kernelClassifier) neighbours(kernel []float32, skip func(int) bool) (neighbours []Neighbour, least float64) {
	even, least := c.Regressors[evenPart], math.Inf(1)
	for _, l := range greatest(kernel, neighbourCount, skip) {
		distance := even.distance(kernel[l])
		least = min(least, distance)
		neighbours = append(neighbours, Neighbour{c.IDs[l], c.Codes[l], distance * float64(even.Gain) / falloff})
	}
	return neighbours, least
}

func (c *kernelClassifier) restore() error {
	lengths := []int{evenPart: radiograph.EvenLen, oddPart: radiograph.OddLen}
	if c.Embeddings != nil {
		lengths = append(lengths, len(c.Embeddings.Centre))
	}
	if c.Classes == nil || len(c.IDs) == 0 || len(c.Codes) != len(c.IDs) || len(c.Regressors) != len(lengths) ||
		len(c.Head) != len(headPrior(len(lengths)-1)) || !(c.Usual > 0) || !c.Trust.weighs(len(trustPrior)) {
		return errMisfit
	}
	faults := []error{c.Classes.restore()}
	for part, r := range c.Regressors {
		faults = append(faults, r.restore(len(c.IDs), lengths[part], len(c.Classes.Codes)))
	}
	for _, a := range irma.Axes {
		faults = append(faults, c.Costs[a].check(a, len(c.Classes.Codes)))
	}
	return errors.Join(faults...)
}
