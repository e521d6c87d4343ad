package tagger

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A logistic turns evidence into a probability. It holds one weight for each piece of evidence.
type logistic []float64

func (w logistic) probability(evidence []float64) float64 { return sigmoid(floats.Dot(w, evidence)) }

func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

// A trial records the evidence for a held-out answer, and how right the answer was, from 0 to 1.
type trial struct {
	evidence []float64
	right    float64
}

// fitLogistic fits weights to trials by Newton's method. They are drawn towards prior with the given
// strength, which decides the result when trials are few or all went the same way.
func fitLogistic(trials []trial, prior logistic, strength float64) logistic {
	n := len(prior)
	w := append(logistic(nil), prior...)
	for range 100 {
		gradient, curvature := mat.NewVecDense(n, nil), mat.NewSymDense(n, nil)
		for i := range n {
			gradient.SetVec(i, strength*(prior[i]-w[i]))
			curvature.SetSym(i, i, strength)
		}
		for _, t := range trials {
			p, x := w.probability(t.evidence), mat.NewVecDense(n, t.evidence)
			gradient.AddScaledVec(gradient, t.right-p, x)
			curvature.SymRankOne(curvature, p*(1-p), x)
		}
		var step mat.VecDense
		if step.SolveVec(curvature, gradient) != nil {
			break
		}
		// A full step can overshoot where the probabilities are near 0 or 1.
		length := step.Norm(2)
		floats.AddScaled(w, 1/max(1, 2*length), step.RawVector().Data)
		if length < 1e-6 {
			break
		}
	}
	return w
}
