package propose

import (
	"math"
	"math/rand/v2"

	"example.com/akin/internal/simd"
)

// A sample is one photograph's features, with a row for each cell, and the answer wanted for each cell.
type sample struct {
	features simd.Matrix
	want     []float32
}

// A lossGradient returns the derivative of a loss with respect to each score of one photograph.
type lossGradient func(scores, want []float32) []float32

// The settings of a fit.
const (
	steps        = 1500
	cellsPerStep = 768
	// firstRate is the learning rate of the first step. It falls in a straight line to 0.
	firstRate    = 0.004
	weightDecay  = 0.15
	featureNoise = 0.1
)

// fitNetwork minimises a loss by Adam with weight decay. Each step takes some cells of one photograph.
func fitNetwork(samples []sample, loss lossGradient, rng *rand.Rand) network {
	features := samples[0].features.Cols
	n := make(network, networkLength(features))
	for i := range n {
		n[i] = float32(rng.NormFloat64() / math.Sqrt(float64(features)))
	}
	batch := simd.NewMatrix(cellsPerStep, features)
	want := make([]float32, cellsPerStep)
	noise := make([]float32, features)
	units := simd.NewMatrix(cellsPerStep, hiddenUnits)
	gradient := make(network, len(n))
	back := backpropagation{unitGradients: simd.NewMatrix(hiddenUnits, cellsPerStep)}
	optimiser := adam{mean: make([]float32, len(n)), meanSquare: make([]float32, len(n))}

	for step := range steps {
		// Patients are few and cells many, so the noise that guards against overfitting is the same for all the cells
		// of a photograph. The last feature is the constant 1, and gets none.
		for j := range features - 1 {
			noise[j] = float32(featureNoise * rng.NormFloat64())
		}
		s := samples[rng.IntN(len(samples))]
		cells := s.features.Rows
		for i := range cellsPerStep {
			// The cells are divided into equal runs, and one is drawn from each.
			cell := (i*cells + rng.IntN(cells)) / cellsPerStep
			row := batch.Row(i)
			for j, v := range s.features.Row(cell) {
				row[j] = v + noise[j]
			}
			want[i] = s.want[cell]
		}
		scores := n.forward(batch, units)
		back.run(gradient, n, batch, units, loss(scores, want))
		optimiser.update(n, gradient, step)
	}
	return n
}

// adam is the state of the Adam optimiser: running means of each weight's gradient and of its square.
type adam struct {
	mean, meanSquare []float32
}

// update moves the weights of n by one step against the gradient. Steps count from 0.
func (a *adam) update(n, gradient network, step int) {
	// These have the names of Kingma and Ba's paper.
	const (
		beta1   = 0.9
		beta2   = 0.99
		epsilon = 1e-8
	)
	rate := float32(firstRate * (1 - float64(step)/steps))
	// The running mean of squares starts at 0, which makes it too small by this factor.
	bias := float32(1 - math.Pow(beta2, float64(step+1)))
	mean, meanSquare := a.mean, a.meanSquare
	for i, g := range gradient {
		mean[i] += (1 - beta1) * (g - mean[i])
		meanSquare[i] += (1 - beta2) * (g*g - meanSquare[i])
		n[i] -= rate * (mean[i]/(sqrt(meanSquare[i]/bias)+epsilon) + weightDecay*n[i])
	}
}

// backpropagation holds the memory that finding a gradient needs.
type backpropagation struct {
	// unitGradients holds the derivative of the loss, with a row for each hidden unit and a column for each cell.
	unitGradients simd.Matrix
	packed        simd.Packed
}

// run sets gradient to the derivative of the loss with respect to each weight of n. features and units are as
// network.forward left them, and scoreGradients comes from a lossGradient.
func (b *backpropagation) run(gradient, n network, features, units simd.Matrix, scoreGradients []float32) {
	_, output := n.layers()
	hiddenGradient, outputGradient := gradient.layers()
	clear(outputGradient)
	clear(b.unitGradients.Data)
	for i, g := range scoreGradients {
		for j, v := range units.Row(i) {
			if v > 0 {
				outputGradient[j] += g * v
				b.unitGradients.Data[j*b.unitGradients.Stride+i] = g * output[j]
			}
		}
	}
	b.packed.SetTransposed(features)
	simd.Mul(hiddenGradient, b.unitGradients, &b.packed, nil)
}

// peakLossGradient is the lossGradient for the os. Exactly one cell holds the os, so the loss is the cross-entropy of a
// softmax over all the cells.
func peakLossGradient(scores, want []float32) []float32 {
	gradients := softmax(scores)
	total := sum(want) + 1e-9
	for i := range gradients {
		gradients[i] -= want[i] / total
	}
	return gradients
}

// outlineLossGradient is the lossGradient for the outlines. The loss is the mean cross-entropy less the soft Dice
// coefficient, which makes a small lesion count as much as a large one.
func outlineLossGradient(scores, want []float32) []float32 {
	// values first holds each cell's probability, and then its gradient.
	values := make([]float32, len(scores))
	for i, s := range scores {
		values[i] = logistic(s)
	}
	// The Dice coefficient is 2 × overlap / total.
	overlap := simd.Dot(values, want)
	total := sum(values) + sum(want) + 1
	for i, p := range values {
		crossEntropy := (p - want[i]) / float32(len(values))
		dice := 2 * (want[i]*total - overlap) / (total * total) * p * (1 - p)
		values[i] = crossEntropy - dice
	}
	return values
}
