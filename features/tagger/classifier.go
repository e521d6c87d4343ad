package tagger

import (
	"errors"
	"image"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/akin/features/irma"
	"example.com/akin/features/radiograph"
	"example.com/akin/features/witness"
)

// defaultMethod is kernel ridge regression on each cue, joined by the head.
var defaultMethod = method{
	name:          MethodDefault,
	newClassifier: func() classifier { return new(kernelClassifier) },
	observe: func(view *radiograph.View, embedding []float32) *observation {
		return &observation{cues: view.Cues(), embedding: embedding}
	},
	fit:         fitKernels,
	usesEncoder: true,
}

// These are the indexes of kernelClassifier.Regressors. There is a regressor for the even cues, one for the odd cues
// (see radiograph.Cues) and, with an encoder, one for the embedding.
const (
	evenRegressor = iota
	oddRegressor
	encoderRegressor
)

// A kernelClassifier is what the default method learns. It compares an image with landmarks, which are the training
// examples that the model keeps. The regressors turn those comparisons into a score for each class, the head turns the
// scores into probabilities, and the costs choose the code.
//
// The names of the exported fields are part of the model file, and must not change.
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
	// LeastFooting is the regionCertainty below which an answer leaves the anatomy open.
	LeastFooting float64
	// Boldness is the power to which probabilities are raised before a code is chosen.
	Boldness float64
	// Subjects is nil unless the examples had a Testimony.
	Subjects *subjectModel

	// headerTrust is that of Subjects, or else the usual one.
	headerTrust *witness.Trust
	// exemplars has the landmarks in the form in which the search for a turn needs them.
	exemplars []radiograph.Exemplar
}

// A prediction is all that the classifier works out about an image before it chooses a code.
type prediction struct {
	// p is the probability of each class.
	p []float64
	// neighbours are the nearest landmarks, and distance is the squared distance to the first.
	neighbours []Neighbour
	distance   float64
	// blank says that the image is too small or too flat to show anything.
	blank bool
	// subjects is the probability of each subject, and suspect lists the body parts that were objected to for such an
	// image. Both are set only if the classifier has Subjects.
	subjects witness.Weights
	suspect  []int
}

func (c *kernelClassifier) answer(o *observation) (Answer, error) {
	pred, err := c.predict(o.cues, o.embedding)
	if err != nil {
		return Answer{}, err
	}
	unusual := !pred.blank && pred.distance > c.Usual
	if unusual && !c.isSureOfRegion(pred) {
		pred, err = c.predictAsTwoExposures(pred, o)
		if err != nil {
			return Answer{}, err
		}
	}
	answer := c.conclude(pred)
	if !answer.Unfamiliar {
		answer.Belief = encodeBelief(c.Classes.Codes, c.Classes.refine(pred.p))
	}
	return answer, nil
}

// predict runs the regressors and the head on one image.
func (c *kernelClassifier) predict(cues radiograph.Cues, embedding []float32) (prediction, error) {
	vectors, err := c.vectors(cues, embedding)
	if err != nil {
		return prediction{}, err
	}
	pred := prediction{blank: cues.Blank}
	scores := make([][]float32, len(vectors))
	kernels := make([][]float32, len(vectors))
	for i, r := range c.Regressors {
		kernels[i] = r.kernelRow(vectors[i])
		scores[i] = r.scores(kernels[i])
	}
	pred.neighbours, pred.distance = c.neighbours(kernels[evenRegressor], nil)
	if c.Subjects != nil {
		pred.subjects = c.subjectProbabilities(kernels)
		pred.suspect = c.Subjects.suspectParts(kernels[evenRegressor])
	}
	evidence := c.Classes.evidence(byCue(scores), c.Classes.Counts)
	pred.p = c.Head.probabilities(evidence)
	return pred, nil
}

// predictAsTwoExposures treats an unusual image as two exposures side by side on one plate. It returns the mean of the
// predictions for the two halves, if each half is nearer to a landmark than the whole is and that mean is sure of the
// body region. Otherwise it returns whole.
func (c *kernelClassifier) predictAsTwoExposures(whole prediction, o *observation) (prediction, error) {
	view, err := o.reload()
	if errors.Is(err, ErrWithdrawn) {
		return whole, nil
	}
	if err != nil {
		return whole, err
	}
	field := view.Field()
	middle := field.Rect.Dx() / 2
	left, right := field.Rect, field.Rect
	left.Max.X = middle
	right.Min.X = middle

	joint := prediction{p: make([]float64, len(whole.p))}
	// The left half comes last, so its neighbours are the ones that are shown.
	for _, area := range []image.Rectangle{right, left} {
		halfView := radiograph.NewView(field.SubImage(area).(*image.Gray))
		half, err := c.predict(halfView.Cues(), o.embedding)
		if err != nil {
			return whole, err
		}
		if half.blank || half.distance >= whole.distance {
			return whole, nil
		}
		floats.AddScaled(joint.p, 0.5, half.p)
		floats.AddScaled(joint.subjects[:], 0.5, half.subjects[:])
		joint.suspect = append(joint.suspect, half.suspect...)
		joint.distance += half.distance / 2
		joint.neighbours = half.neighbours
	}
	if !c.isSureOfRegion(joint) {
		return whole, nil
	}
	return joint, nil
}

// vectors returns an image's vector for each regressor.
func (c *kernelClassifier) vectors(cues radiograph.Cues, embedding []float32) ([][]int8, error) {
	vectors := [][]int8{evenRegressor: cues.Even, oddRegressor: cues.Odd}
	if c.Embeddings == nil {
		return vectors, nil
	}
	if err := c.Embeddings.check(embedding); err != nil {
		return nil, err
	}
	return append(vectors, c.Embeddings.quantise(embedding)), nil
}

// byCue groups the regressors' scores for the head: the even and odd scores make one cue, and the encoder's another.
func byCue(scores [][]float32) []cueScores {
	cues := []cueScores{{even: scores[evenRegressor], odd: scores[oddRegressor]}}
	if len(scores) > encoderRegressor {
		cues = append(cues, cueScores{even: scores[encoderRegressor]})
	}
	return cues
}

// neighbours returns the nearest landmarks, given an image's row of the even kernel, and the squared distance to the
// first. That is infinite if skip leaves out every landmark. A Neighbour's own Distance is in units of the median
// squared distance between landmarks.
func (c *kernelClassifier) neighbours(kernel []float32, skip func(int) bool) (neighbours []Neighbour, least float64) {
	even := c.Regressors[evenRegressor]
	least = math.Inf(1)
	nearestLandmarks := greatest(kernel, neighbourCount, skip)
	neighbours = slices.Grow(neighbours, len(nearestLandmarks))
	for _, l := range nearestLandmarks {
		distance := even.distance(kernel[l])
		least = min(least, distance)
		neighbours = append(neighbours, Neighbour{
			ID:       c.IDs[l],
			Code:     c.Codes[l],
			Distance: distance * float64(even.Gain) / falloff,
		})
	}
	return neighbours, least
}

func (c *kernelClassifier) restore() error {
	vectorLengths := []int{evenRegressor: radiograph.EvenLen, oddRegressor: radiograph.OddLen}
	if c.Embeddings != nil {
		vectorLengths = append(vectorLengths, len(c.Embeddings.Centre))
	}
	// The even and the odd regressor share one cue.
	cues := len(vectorLengths) - 1

	hasLandmarks := len(c.IDs) > 0 && len(c.Codes) == len(c.IDs)
	hasScoring := len(c.Regressors) == len(vectorLengths) && len(c.Head) == len(headPrior(cues))
	hasConfidence := c.Usual > 0 && c.Trust.hasWeights(len(trustPrior))
	if c.Classes == nil || !hasLandmarks || !hasScoring || !hasConfidence {
		return errInconsistent
	}
	errs := []error{c.Classes.restore()}
	for i, r := range c.Regressors {
		errs = append(errs, r.restore(len(c.IDs), vectorLengths[i], len(c.Classes.Codes)))
	}
	for _, a := range irma.Axes {
		errs = append(errs, c.Costs[a].check(a, len(c.Classes.Codes)))
	}
	if c.Subjects != nil {
		errs = append(errs, c.Subjects.check(cues, len(c.IDs)))
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	c.derive()
	return nil
}

// derive sets the fields that are not in the model file.
func (c *kernelClassifier) derive() {
	c.setHeaderTrust()
	c.exemplars = nil
	for _, even := range c.Regressors[evenRegressor].Vectors {
		c.exemplars = append(c.exemplars, radiograph.NewExemplar(even))
	}
}

func (c *kernelClassifier) setHeaderTrust() {
	if c.Subjects != nil {
		c.headerTrust = c.Subjects.Trust
		return
	}
	examples := map[irma.Code]int{}
	for class, code := range c.Classes.Codes {
		examples[code] = c.Classes.Counts[class]
	}
	c.headerTrust = witness.UsualTrust(examples)
}
