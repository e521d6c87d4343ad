package tagger

import (
	"math"
	"slices"

	"example.com/akin/features/irma"
	"example.com/akin/features/radiograph"
)

// An UprightAnswer is what a model says about an image once that is turned upright.
type UprightAnswer struct {
	Answer
	// Turn is how far the given image is turned from upright.
	Turn radiograph.Turn
	// Case is that of the upright image, without its Belief.
	Case Case
	// Cues are those of the upright image. They are set only by the default method.
	Cues radiograph.Cues
	// TestPattern marks a geometric figure or noise. It is Unfamiliar, and its Code states nothing.
	TestPattern bool
}

// These were chosen on folds 0 to 2 of the data in docs/methods.md.
const (
	// uprightPrior is how much better than the given image a turned one must fit. Most images arrive upright.
	uprightPrior = 0.15
	// confidenceWeight is what the log-odds of the anatomy add to the fit.
	confidenceWeight = 0.03
	// plainDistance is the distance from its neighbours within which an image may be plainly upright.
	plainDistance = 0.35
	// plainRatio bounds that distance too, as a multiple of the neighbours' distance from each other.
	plainRatio = 1.3
)

// copyDistance is the distance below which a neighbour is the same picture.
const copyDistance = 0.002

// AnnotateUpright is Annotate for an image that may lie on its side or upside down. Upright is the way in which images
// like it lay in training. The encoder is the one that Describe was given, and runs again only for a turned image.
//
// The relative-vector method takes every image as it lies.
func (m *Model) AnnotateUpright(view *radiograph.View, c Case, encoder Embedder) (UprightAnswer, error) {
	answer, err := m.Annotate(view, c)
	if err != nil {
		return UprightAnswer{}, err
	}
	if view.IsTestPattern() {
		return UprightAnswer{Answer: Answer{Code: irma.Unknown, Unfamiliar: true}, Case: c, TestPattern: true}, nil
	}
	best := UprightAnswer{Answer: answer, Case: c}
	kernels, isDefaultMethod := m.classifier.(*kernelClassifier)
	if !isDefaultMethod {
		return best, nil
	}

	best.Cues = view.Cues()
	bestView := view
	turns, likeness := kernels.turnsToTry(view, answer)
	bestFit := fitOf(answer, likeness[radiograph.Upright]) + uprightPrior
	for _, turn := range turns {
		turnedBack := radiograph.NewView(turn.Undo(view.Image()))
		// The encoder and the search for two exposures are too slow to run for each turn, so only the winner gets them.
		pred, err := kernels.predict(turnedBack.Cues(), c.Embedding)
		if err != nil {
			return UprightAnswer{}, err
		}
		other := kernels.conclude(pred)
		fit := fitOf(other, likeness[turn])
		if !other.Unfamiliar && fit > bestFit {
			best.Turn = turn
			bestView = turnedBack
			bestFit = fit
		}
	}
	if best.Turn == radiograph.Upright {
		return best, nil
	}

	best.Cues = bestView.Cues()
	best.Case = Describe(bestView, encoder)
	best.Answer, err = m.Annotate(bestView, best.Case)
	return best, err
}

// turnsToTry returns the turns that make an image more like the landmarks, given the answer for it as it lies. For most
// upright images there is none. It also returns the likeness of each of those turns, and of the image as it lies.
func (c *kernelClassifier) turnsToTry(
	view *radiograph.View, answer Answer,
) (turns []radiograph.Turn, likeness map[radiograph.Turn]float64) {
	turns = []radiograph.Turn{radiograph.QuarterRight, radiograph.UpsideDown, radiograph.QuarterLeft}
	if c.isPlain(answer) {
		// Only the turns that could have misled the model are left, and often none is.
		turns = view.MistakableTurns()
	}
	if len(turns) == 0 {
		return nil, nil
	}
	withUpright := append([]radiograph.Turn{radiograph.Upright}, turns...)
	likeness = view.Likeness(withUpright, c.exemplarsWithoutCopies(answer))
	isNoBetter := func(turn radiograph.Turn) bool { return likeness[turn] <= likeness[radiograph.Upright] }
	return slices.DeleteFunc(turns, isNoBetter), likeness
}

// exemplarsWithoutCopies returns the landmarks, except for copies of the image that has this answer.
func (c *kernelClassifier) exemplarsWithoutCopies(answer Answer) []radiograph.Exemplar {
	var copies []string
	for _, neighbour := range answer.Neighbours {
		if neighbour.Distance < copyDistance {
			copies = append(copies, neighbour.ID)
		}
	}
	if len(copies) == 0 {
		return c.exemplars
	}
	var others []radiograph.Exemplar
	for l, exemplar := range c.exemplars {
		if !slices.Contains(copies, c.IDs[l]) {
			others = append(others, exemplar)
		}
	}
	return others
}

// isPlain reports whether the model knows an image well as it lies, and is sure of its anatomy.
//
// Images of some kinds are all much alike, such as mammograms. One of those that is upside down is still nearer to its
// neighbours than most upright images are to theirs, and shows only by being farther than they are from each other.
func (c *kernelClassifier) isPlain(answer Answer) bool {
	distance := neighbourDistance(answer)
	if answer.Axes[irma.Anatomy] < DefaultThreshold || distance >= plainDistance {
		return false
	}
	return distance < plainRatio*c.distanceAmong(nearestOthers(answer))
}

// distanceAmong returns the mean distance of some neighbours from each other, in the unit of their Distance.
func (c *kernelClassifier) distanceAmong(neighbours []Neighbour) float64 {
	even := c.Regressors[evenRegressor]
	var vectors [][]int8
	var sum, pairs float64
	for _, neighbour := range neighbours {
		vector := even.Vectors[slices.Index(c.IDs, neighbour.ID)]
		for _, earlier := range vectors {
			sum += squaredDistanceBetween(vector, earlier)
			pairs++
		}
		vectors = append(vectors, vector)
	}
	return sum / max(pairs, 1) * float64(even.Gain) / falloff
}

// fitOf says how well an image fits what the model has learnt. It is higher the nearer the image is to its neighbours,
// the surer the model is of the anatomy, and the greater the likeness of its sketch.
func fitOf(answer Answer, likeness float64) float64 {
	// The floor keeps an anatomy that is left open from outweighing the distance.
	const floor = 0.01
	confidence := answer.Axes[irma.Anatomy]
	anatomyLogOdds := math.Log((confidence + floor) / (1 - confidence + floor))
	return likeness + confidenceWeight*anatomyLogOdds - math.Log(neighbourDistance(answer))
}

// nearestOthers returns an image's three nearest neighbours. It leaves out copies of the image itself, or an image that
// was learnt lying on its side would always seem upright.
func nearestOthers(answer Answer) (others []Neighbour) {
	const nearestCount = 3
	for _, neighbour := range answer.Neighbours {
		if neighbour.Distance >= copyDistance && len(others) < nearestCount {
			others = append(others, neighbour)
		}
	}
	return others
}

// neighbourDistance returns the mean distance of an image from its nearestOthers.
func neighbourDistance(answer Answer) float64 {
	others := nearestOthers(answer)
	if len(others) == 0 {
		return copyDistance
	}
	var sum float64
	for _, neighbour := range others {
		sum += neighbour.Distance
	}
	return sum / float64(len(others))
}
