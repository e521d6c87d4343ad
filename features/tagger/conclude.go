package tagger

import (
	"math"
	"slices"

	"example.com/akin/features/irma"
)

// footing tells how safely a body region can be given: the log-odds of the likeliest one, less a
// charge for distance, since the model is too sure of images from another hospital.
func (c *kernelClassifier) footing(o opinion) float64 {
	var regions [256]float64
	for class, share := range o.p {
		regions[c.Classes.Codes[class][irma.Anatomy][0]] += share
	}
	// Classes that name no region neither speak for one nor against it.
	named := 1 - regions[irma.Wildcard]
	regions[irma.Wildcard] = 0
	return logOdds(min(slices.Max(regions[:])/max(named, negligible), 1)) - 2*(min(o.distance, c.Familiar)/c.Usual-1)
}

// firmFooting always suffices. It is a probability of 0.98 at the distance Usual.
const firmFooting = 4

func (c *kernelClassifier) givesRegion(o opinion) bool {
	return o.distance <= c.Familiar && c.footing(o) >= c.LeastFooting
}

func logOdds(p float64) float64 {
	const floor = 1e-4
	return math.Log((p + floor) / (1 - p + floor))
}

// conclude chooses the code, and says how far to trust it.
func (c *kernelClassifier) conclude(o opinion) Answer {
	answer := Answer{Code: irma.Unknown, Neighbours: o.neighbours, Unfamiliar: o.blank || o.distance > c.Familiar}
	if answer.Unfamiliar {
		return answer
	}
	p := c.Classes.settle(o.p)
	code := c.choose(p)
	answer.Code = code
	if !c.givesRegion(o) {
		// The confidence stays that of the whole code, so that withholding never earns a report.
		answer.Code = code.WithAxis(irma.Anatomy, "")
	}
	c.Trust.rate(&answer, func(part int) []float64 { return c.grounds(o, p, partOf(code, part)) })
	return answer
}

// choose returns the code of least expected error. A Boldness above 1 favours the likeliest class over a wildcard.
func (c *kernelClassifier) choose(p []float64) (code irma.Code) {
	weights, top := make([]float64, len(p)), max(slices.Max(p), negligible)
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

// grounds are the evidence that Trust weighs: the log-odds of the code, and how unusual the image is.
func (c *kernelClassifier) grounds(o opinion, p []float64, code irma.Code) []float64 {
	return []float64{1, logOdds(c.Classes.mass(p, code)), max(0, o.distance/c.Usual-0.5)}
}

// trustPrior halves the head's log-odds, until held-out answers show what they are worth.
var trustPrior = []float64{0, 0.5, -1}
