package tagger

import (
	"math"
	"slices"

	"example.com/akin/features/irma"
	"example.com/akin/features/witness"
)

// regionCertainty says how safely a body region, the first position of the anatomy, can be stated. It is the log-odds
// of the likeliest region, less a penalty for distance, since the model is too sure of images from another hospital.
func (c *kernelClassifier) regionCertainty(pred prediction) float64 {
	// The log-odds fall by this much for each multiple of the distance Usual.
	const distancePenalty = 2

	// The probability of each region is kept under the character that names it.
	var regions [256]float64
	for class, share := range pred.p {
		region := c.Classes.Codes[class][irma.Anatomy][0]
		regions[region] += share
	}
	// Classes that name no region count neither for one nor against it.
	named := 1 - regions[irma.Wildcard]
	regions[irma.Wildcard] = 0
	likeliest := min(slices.Max(regions[:])/max(named, negligible), 1)

	beyondUsual := min(pred.distance, c.Familiar)/c.Usual - 1
	return logOdds(likeliest) - distancePenalty*beyondUsual
}

// sufficientCertainty is a regionCertainty that every model accepts. It is a probability of 0.98 at the distance Usual.
const sufficientCertainty = 4

// isSureOfRegion reports whether an answer may state the anatomy.
func (c *kernelClassifier) isSureOfRegion(pred prediction) bool {
	return pred.distance <= c.Familiar && c.regionCertainty(pred) >= c.LeastFooting
}

// logOdds returns log(p / (1 − p)), kept finite at 0 and 1.
func logOdds(p float64) float64 {
	const floor = 1e-4
	return math.Log((p + floor) / (1 - p + floor))
}

// conclude turns a prediction into an answer: it chooses the code, and sets the confidences.
func (c *kernelClassifier) conclude(pred prediction) Answer {
	answer := Answer{
		Code:       irma.Unknown,
		Neighbours: pred.neighbours,
		Unfamiliar: pred.blank || pred.distance > c.Familiar,
	}
	if answer.Unfamiliar {
		return answer
	}
	answer.Unusual = pred.distance > c.Usual
	if c.Subjects != nil {
		answer.Evidence = witness.NewEvidence(&pred.subjects)
		answer.Evidence.Suspect = pred.suspect
	}
	p := c.Classes.refine(pred.p)
	code := c.choose(p)
	answer.Code = code
	if !c.isSureOfRegion(pred) {
		answer.Code = code.WithAxis(irma.Anatomy, "")
	}
	// The evidence is that for the code with its anatomy, even where the answer leaves the anatomy open. Otherwise
	// leaving it open could raise the confidence enough for a report.
	c.Trust.setConfidence(&answer, func(part int) []float64 {
		return c.confidenceEvidence(pred, p, partOf(code, part))
	})
	return answer
}

// choose returns the code of least expected error, given the probability of each class. A Boldness above 1 favours the
// likeliest class over a wildcard.
func (c *kernelClassifier) choose(p []float64) (code irma.Code) {
	weights := make([]float64, len(p))
	top := max(slices.Max(p), negligible)
	for class, share := range p {
		if share > negligible {
			weights[class] = math.Pow(share/top, c.Boldness)
		}
	}
	for _, a := range irma.Axes {
		code[a] = c.Costs[a].best(weights)
	}
	return code
}

// confidenceEvidence returns what Trust weighs for a code: a constant 1, the log-odds of the code under the class
// probabilities p, and how far the image is beyond half the distance Usual.
func (c *kernelClassifier) confidenceEvidence(pred prediction, p []float64, code irma.Code) []float64 {
	codeLogOdds := logOdds(c.Classes.probabilityOf(p, code))
	unusualness := max(0, pred.distance/c.Usual-0.5)
	return []float64{1, codeLogOdds, unusualness}
}

// trustPrior holds the weights of confidenceEvidence before any held-out answer is seen. It halves the head's log-odds,
// and lowers them further for an unusual image.
var trustPrior = []float64{0, 0.5, -1}
