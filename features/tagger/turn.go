package tagger

import (
	"cmp"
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
	// rivalMargin is how far the likeness of a turn may fall short of the best turn's, and still be annotated.
	rivalMargin = 0.06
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
	bestFit := fitOf(answer) + uprightPrior
	for _, turn := range kernels.turnsToTry(view, answer) {
		turnedBack := radiograph.NewView(turn.Undo(view.Image()))
		// The encoder and the search for two exposures are too slow to run for each turn, so only the winner gets them.
		pred, err := kernels.predict(turnedBack.Cues(), c.Embedding)
		if err != nil {
			return UprightAnswer{}, err
		}
		other := kernels.conclude(pred)
		fit := fitOf(other)
		if !other.Unfamiliar && fit > bestFit {
			best.Turn = turn
			bestView = turnedBack
			bestFit = fit
		}
		if best.Turn == radiograph.Upright {
			// The likeliest turn has lost, so its rivals are not worth their time.
			break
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

// turnsToTry returns the likeliest turn of an image and then its close rivals, given the answer for it as it lies. It
// returns none unless a turn makes the image more like the landmarks, and so none for most upright images.
func (c *kernelClassifier) turnsToTry(view *radiograph.View, answer Answer) []radiograph.Turn {
	turns := possibleTurns(view, answer)
	if len(turns) == 0 {
		return nil
	}
	withUpright := append([]radiograph.Turn{radiograph.Upright}, turns...)
	likeness := view.Likeness(withUpright, c.landmarksWithoutCopies(answer))
	slices.SortStableFunc(turns, func(a, b radiograph.Turn) int { return cmp.Compare(likeness[b], likeness[a]) })
	greatest := likeness[turns[0]]
	if greatest <= likeness[radiograph.Upright] {
		return nil
	}
	return slices.DeleteFunc(turns, func(turn radiograph.Turn) bool { return likeness[turn] < greatest-rivalMargin })
}

// landmarksWithoutCopies returns the even cues of the landmarks, except for copies of the image that has this answer.
func (c *kernelClassifier) landmarksWithoutCopies(answer Answer) [][]int8 {
	var copies []string
	for _, neighbour := range answer.Neighbours {
		if neighbour.Distance < copyDistance {
			copies = append(copies, neighbour.ID)
		}
	}
	all := c.Regressors[evenRegressor].Vectors
	if len(copies) == 0 {
		return all
	}
	var others [][]int8
	for l, even := range all {
		if !slices.Contains(copies, c.IDs[l]) {
			others = append(others, even)
		}
	}
	return others
}

// possibleTurns returns the turns that an image may have, given the answer for it as it lies. If the model knows the
// image well and is sure of the anatomy, only the turns that could have misled the model are left, and often none is.
func possibleTurns(view *radiograph.View, answer Answer) []radiograph.Turn {
	if answer.Axes[irma.Anatomy] >= DefaultThreshold && neighbourDistance(answer) < plainDistance {
		return view.MistakableTurns()
	}
	return []radiograph.Turn{radiograph.QuarterRight, radiograph.UpsideDown, radiograph.QuarterLeft}
}

// fitOf says how well an image fits what the model has learnt. It is higher the nearer the image is to its neighbours,
// and the surer the model is of the anatomy.
func fitOf(answer Answer) float64 {
	// The floor keeps an anatomy that is left open from outweighing the distance.
	const floor = 0.01
	confidence := answer.Axes[irma.Anatomy]
	anatomyLogOdds := math.Log((confidence + floor) / (1 - confidence + floor))
	return confidenceWeight*anatomyLogOdds - math.Log(neighbourDistance(answer))
}

// neighbourDistance returns the mean distance to an image's three nearest neighbours. It leaves out copies of the image
// itself, or an image that was learnt lying on its side would always seem upright.
func neighbourDistance(answer Answer) float64 {
	const nearestCount = 3
	sum, n := 0.0, 0
	for _, neighbour := range answer.Neighbours {
		if neighbour.Distance >= copyDistance && n < nearestCount {
			sum += neighbour.Distance
			n++
		}
	}
	if n == 0 {
		return copyDistance
	}
	return sum / float64(n)
}
