package tagger

import (
	"errors"
	"image"
	"math"

	"example.com/akin/features/irma"
	"example.com/akin/features/radiograph"
)

// defaultMethod is kernel ridge regression on each cue, joined by the head.
var defaultMethod = method{
	name:  MethodDefault,
	blank: func() classifier { return new(kernelClassifier) },
	observe: func(img *image.Gray, embedding []float32) *observation {
		return &observation{cues: radiograph.Observe(img), embedding: embedding}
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
	// Usual is the squared distance to the nearest landmark that nine in ten examples stay within.
	// Beyond Familiar, an image is unlike them all.
	Usual, Familiar float64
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
	vectors, err := c.vectors(o)
	if err != nil {
		return Answer{}, err
	}
	view := opinion{blank: o.cues.Blank}
	scores := make([][]float32, len(vectors))
	for part, r := range c.Regressors {
		kernel := r.kernelRow(vectors[part])
		if scores[part] = r.scores(kernel); part == evenPart {
			view.neighbours, view.distance = c.neighbours(kernel, nil)
		}
	}
	view.p = c.Head.probabilities(c.Classes.evidence(byCue(scores), c.Classes.Counts))
	answer := c.conclude(view)
	if !answer.Unfamiliar {
		answer.Belief = encodeBelief(c.Classes.Codes, c.Classes.settle(view.p))
	}
	return answer, nil
}

// vectors returns an image's vector for each regressor.
func (c *kernelClassifier) vectors(o *observation) ([][]int8, error) {
	vectors := [][]int8{evenPart: o.cues.Even, oddPart: o.cues.Odd}
	if c.Embeddings == nil {
		return vectors, nil
	}
	embedding, err := c.Embeddings.narrow(o.embedding)
	return append(vectors, embedding), err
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

// regionBar is the probability that a body region needs before it is given to an unusual image.
// Images from another hospital are mostly unusual, and the model is too sure of them.
const regionBar = 0.95

// conclude chooses the code, and says how far to trust it.
func (c *kernelClassifier) conclude(o opinion) Answer {
	answer := Answer{Code: irma.Unknown, Neighbours: o.neighbours, Unfamiliar: o.blank || o.distance > c.Familiar}
	if answer.Unfamiliar {
		return answer
	}
	p := c.Classes.settle(o.p)
	code := c.choose(p)
	answer.Code = code
	if region := code.Stated(irma.Anatomy); region != "" && o.distance > c.Usual &&
		c.Classes.mass(p, irma.Unknown.WithAxis(irma.Anatomy, region[:1])) < regionBar {
		// The confidence stays that of the whole code, so that withholding never earns a report.
		answer.Code = code.WithAxis(irma.Anatomy, "")
	}
	c.Trust.rate(&answer, func(part int) []float64 { return c.grounds(o, p, partOf(code, part)) })
	return answer
}

// choose returns the code of least expected error.
func (c *kernelClassifier) choose(p []float64) (code irma.Code) {
	for _, a := range irma.Axes {
		code[a] = c.Costs[a].best(p)
	}
	return code
}

// grounds are the evidence that Trust weighs: the log-odds of the code, and how unusual the image is.
func (c *kernelClassifier) grounds(o opinion, p []float64, code irma.Code) []float64 {
	const floor = 1e-4
	mass := c.Classes.mass(p, code)
	return []float64{1, math.Log((mass + floor) / (1 - mass + floor)), max(0, o.distance/c.Usual-0.5)}
}

// trustPrior halves the head's log-odds, until held-out answers show what they are worth.
var trustPrior = []float64{0, 0.5, -1}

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
