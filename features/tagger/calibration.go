package tagger

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/akin/features/irma"
)

// A calibration turns evidence into the probability that an answer is right, by logistic regression.
type calibration struct {
	Weights []float64
	// Ceiling is the highest probability that n trials can support, even if all were right. By Laplace's rule of
	// succession it is (n + 1) / (n + 2).
	Ceiling float64
}

// probability returns the probability that an answer with this evidence is right.
func (c calibration) probability(evidence []float64) float64 {
	return min(sigmoid(floats.Dot(c.Weights, evidence)), c.Ceiling)
}

func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

// A trust holds the calibration of each part of a code.
type trust [partCount]calibration

// The parts of a code each have a confidence of their own. They are the four axes, under their own numbers, and then
// the whole code.
const (
	wholeCode = len(irma.Axes)
	partCount = wholeCode + 1
)

// partOf returns one axis of a code, or the whole code.
func partOf(code irma.Code, part int) irma.Code {
	if part == wholeCode {
		return code
	}
	axis := irma.Axis(part)
	return irma.Unknown.WithAxis(axis, code.Axis(axis))
}

// setConfidence fills in an answer's Confidence and Axes, from the evidence for each part of its code.
func (t *trust) setConfidence(answer *Answer, evidence func(part int) []float64) {
	if answer.Code.IsUnknown() {
		return
	}
	answer.Confidence = t[wholeCode].probability(evidence(wholeCode))
	for _, a := range irma.Axes {
		if answer.Code.Stated(a) != "" {
			// The whole code is capped at the confidence of each axis. This matters where few labels state an
			// axis: the labels that leave it open cannot show that a code is wrong there.
			answer.Axes[a] = t[a].probability(evidence(int(a)))
			answer.Confidence = min(answer.Confidence, answer.Axes[a])
		}
	}
}

// hasWeights reports whether every calibration has n weights, one for each piece of evidence.
func (t *trust) hasWeights(n int) bool {
	return !slices.ContainsFunc(t[:], func(c calibration) bool { return len(c.Weights) != n })
}

// A trial records the evidence for a held-out answer, and how right the answer was, from 0 to 1.
type trial struct {
	evidence []float64
	right    float64
}

// fitTrust fits each part's weights to its trials. They are drawn towards prior with the given
// strength, which decides the result when trials are few or all went the same way.
func fitTrust(trials [partCount][]trial, prior []float64, strength float64) (t trust) {
	for part := range trials {
		t[part] = fitCalibration(trials[part], prior, strength)
	}
	return t
}

// fitCalibration fits one logistic regression.
func fitCalibration(trials []trial, prior []float64, strength float64) calibration {
	addDerivatives := func(w []float64, gradient *mat.VecDense, curvature *mat.SymDense) {
		for _, trial := range trials {
			p := sigmoid(floats.Dot(w, trial.evidence))
			evidence := mat.NewVecDense(len(w), trial.evidence)
			gradient.AddScaledVec(gradient, trial.right-p, evidence)
			curvature.SymRankOne(curvature, p*(1-p), evidence)
		}
	}
	return calibration{
		Weights: maximise(prior, strength, addDerivatives),
		Ceiling: float64(len(trials)+1) / float64(len(trials)+2),
	}
}

// A derivativeFunc adds a log-likelihood's gradient at the weights w to gradient, and its negated Hessian to curvature.
type derivativeFunc func(w []float64, gradient *mat.VecDense, curvature *mat.SymDense)

// maximise finds the most probable weights by Newton's method. The weights have a Gaussian prior, whose mean is prior
// and whose precision is strength.
func maximise(prior []float64, strength float64, addDerivatives derivativeFunc) []float64 {
	return maximiseFrom(prior, prior, strength, addDerivatives)
}

// maximiseFrom is maximise with the weights to start from.
func maximiseFrom(start, prior []float64, strength float64, addDerivatives derivativeFunc) []float64 {
	const (
		maxSteps = 60
		// The weights have converged when a step changes none of them by this much.
		tolerance = 0.005
	)
	n := len(prior)
	w := slices.Clone(start)
	for range maxSteps {
		gradient := mat.NewVecDense(n, nil)
		curvature := mat.NewSymDense(n, nil)
		for i := range n {
			gradient.SetVec(i, strength*(prior[i]-w[i]))
			curvature.SetSym(i, i, strength)
		}
		addDerivatives(w, gradient, curvature)
		var step mat.VecDense
		if step.SolveVec(curvature, gradient) != nil {
			break
		}
		// A full step can overshoot where the probabilities are near 0 or 1, so no weight moves by more than 1.
		largestChange := step.Norm(math.Inf(1))
		floats.AddScaled(w, 1/max(1, largestChange), step.RawVector().Data)
		if largestChange < tolerance {
			break
		}
	}
	return w
}

// indicator returns 1 for true and 0 for false.
func indicator(b bool) float64 {
	if b {
		return 1
	}
	return 0
}
