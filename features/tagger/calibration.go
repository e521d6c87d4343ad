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
	// Ceiling is as much as its trials could show had all gone well: (n + 1) / (n + 2), by Laplace's rule.
	Ceiling float64
}

func (c calibration) probability(evidence []float64) float64 {
	return min(sigmoid(floats.Dot(c.Weights, evidence)), c.Ceiling)
}

func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

// A trust holds the calibration of each axis, then that of the whole code.
type trust [wholeCode + 1]calibration

// wholeCode numbers the part of a code that follows its axes.
const wholeCode = len(irma.Axes)

// partOf returns one axis of a code, or the whole code.
func partOf(code irma.Code, part int) irma.Code {
	if part == wholeCode {
		return code
	}
	return irma.Unknown.WithAxis(irma.Axis(part), code.Axis(irma.Axis(part)))
}

// rate sets the confidences of an answer from the evidence for each part of its code.
func (t *trust) rate(answer *Answer, evidence func(part int) []float64) {
	if answer.Code.IsUnknown() {
		return
	}
	answer.Confidence = t[wholeCode].probability(evidence(wholeCode))
	for _, a := range irma.Axes {
		if answer.Code.Stated(a) != "" {
			// The whole code is no surer than any axis. This matters where few labels state an axis,
			// since the others cannot show that a code is wrong there.
			answer.Axes[a] = t[a].probability(evidence(int(a)))
			answer.Confidence = min(answer.Confidence, answer.Axes[a])
		}
	}
}

// weighs tells whether every calibration takes n pieces of evidence.
func (t *trust) weighs(n int) bool {
	return !slices.ContainsFunc(t[:], func(c calibration) bool { return len(c.Weights) != n })
}

// A trial records the evidence for a held-out answer, and how right the answer was, from 0 to 1.
type trial struct {
	evidence []float64
	right    float64
}

// fitTrust fits each part's weights to its trials. They are drawn towards prior with the given
// strength, which decides the result when trials are few or all went the same way.
func fitTrust(trials [wholeCode + 1][]trial, prior []float64, strength float64) (t trust) {
	for part, trials := range trials {
		t[part].Ceiling = float64(len(trials)+1) / float64(len(trials)+2)
		t[part].Weights = maximise(prior, strength, func(w []float64, gradient *mat.VecDense, curvature *mat.SymDense) {
			for _, trial := range trials {
				p, x := sigmoid(floats.Dot(w, trial.evidence)), mat.NewVecDense(len(w), trial.evidence)
				gradient.AddScaledVec(gradient, trial.right-p, x)
				curvature.SymRankOne(curvature, p*(1-p), x)
			}
		})
	}
	return t
}

// maximise finds the most probable weights under a Gaussian prior by Newton's method. slope adds
// the log-likelihood's gradient and negated Hessian at w.
func maximise(prior []float64, strength float64, slope func(w []float64, gradient *mat.VecDense, curvature *mat.SymDense)) []float64 {
	n, w := len(prior), slices.Clone(prior)
	for range 60 {
		gradient, curvature := mat.NewVecDense(n, nil), mat.NewSymDense(n, nil)
		for i := range n {
			gradient.SetVec(i, strength*(prior[i]-w[i]))
			curvature.SetSym(i, i, strength)
		}
		slope(w, gradient, curvature)
		var step mat.VecDense
		if step.SolveVec(curvature, gradient) != nil {
			break
		}
		// A full step can overshoot where the probabilities are near 0 or 1.
		length := step.Norm(math.Inf(1))
		floats.AddScaled(w, 1/max(1, length), step.RawVector().Data)
		if length < 0.005 {
			break
		}
	}
	return w
}

func indicator(b bool) float64 {
	if b {
		return 1
	}
	return 0
}
