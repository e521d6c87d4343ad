package propose

import (
	"math"
	"math/rand/v2"

	"example.com/akin/internal/simd"
)

const hidden = 32

// A network scores each cell of the grid from its row of features, through one
// layer of rectified units. Its weights are a row for each unit, the last
// feature being the constant 1, and then the units' output weights.
type network []float32

func networkLength(features int) int { return hidden * (features + 1) }

func (n network) layers() (first simd.Matrix, second []float32) {
	return simd.MatrixOf(hidden, len(n)/hidden-1, n), n[len(n)-hidden:]
}

// forward returns a score for each row of x, and leaves the units' values in units.
func (n network) forward(x, units simd.Matrix) []float32 {
	first, second := n.layers()
	simd.Mul(units, x, simd.Pack(first), nil)
	scores := make([]float32, x.Rows)
	for i := range scores {
		row := units.Row(i)
		for j, v := range row {
			row[j] = max(v, 0)
		}
		scores[i] = simd.Dot(row, second)
	}
	return scores
}

// A committee is several networks, fitted from different seeds, whose scores are averaged.
type committee []network

func (c committee) score(x simd.Matrix) []float32 {
	scores, units := make([]float32, x.Rows), simd.NewMatrix(x.Rows, hidden)
	for _, n := range c {
		for i, s := range n.forward(x, units) {
			scores[i] += s / float32(len(c))
		}
	}
	return scores
}

// A lesson is one photograph's features and the answer wanted for each cell.
type lesson struct {
	x    simd.Matrix
	want []float32
}

// A loss returns its slope with respect to each score of one photograph.
type loss func(scores, want []float32) []float32

// The settings of a fit.
const (
	steps        = 1500
	cellsPerStep = 768
	firstRate    = 0.004 // it falls in a straight line to 0
	weightDecay  = 0.15
	featureNoise = 0.1
)

// fitNetwork minimises a loss by Adam with weight decay, one photograph a step.
func fitNetwork(lessons []lesson, slope loss, rng *rand.Rand) network {
	features := lessons[0].x.Cols
	n := make(network, networkLength(features))
	for i := range n {
		n[i] = float32(rng.NormFloat64() / math.Sqrt(float64(features)))
	}
	gradient, drift, power := make(network, len(n)), make([]float32, len(n)), make([]float32, len(n))
	x, units := simd.NewMatrix(cellsPerStep, features), simd.NewMatrix(cellsPerStep, hidden)
	want, shift := make([]float32, cellsPerStep), make([]float32, features)
	back := backpropagation{blame: simd.NewMatrix(hidden, cellsPerStep)}
	for step := range steps {
		// Patients are few and cells many, so the noise that guards against
		// overfitting is the same for all the cells of a photograph.
		for j := range features - 1 {
			shift[j] = float32(featureNoise * rng.NormFloat64())
		}
		l := lessons[rng.IntN(len(lessons))]
		for i := range cellsPerStep {
			cell, row := (i*l.x.Rows+rng.IntN(l.x.Rows))/cellsPerStep, x.Row(i)
			for j, v := range l.x.Row(cell) {
				row[j] = v + shift[j]
			}
			want[i] = l.want[cell]
		}
		back.run(gradient, n, x, units, slope(n.forward(x, units), want))

		rate := float32(firstRate * (1 - float64(step)/steps))
		warm := float32(1 - math.Pow(0.99, float64(step+1)))
		for i, g := range gradient {
			drift[i] += 0.1 * (g - drift[i])
			power[i] += 0.01 * (g*g - power[i])
			n[i] -= rate * (drift[i]/(sqrt(power[i]/warm)+1e-8) + weightDecay*n[i])
		}
	}
	return n
}

// backpropagation holds the memory that finding a gradient needs.
type backpropagation struct {
	blame  simd.Matrix // the loss's slope for each unit and cell
	packed simd.Packed
}

func (b *backpropagation) run(gradient, n network, x, units simd.Matrix, slopes []float32) {
	_, second := n.layers()
	firstSlope, secondSlope := gradient.layers()
	clear(secondSlope)
	clear(b.blame.Data)
	for i, slope := range slopes {
		for j, v := range units.Row(i) {
			if v > 0 {
				secondSlope[j] += slope * v
				b.blame.Data[j*b.blame.Stride+i] = slope * second[j]
			}
		}
	}
	b.packed.SetTransposed(x)
	simd.Mul(firstSlope, b.blame, &b.packed, nil)
}

// peakLoss is the cross-entropy of a softmax over all the cells: exactly one holds the os.
func peakLoss(scores, want []float32) []float32 {
	slopes, total := softmax(scores), sum(want)+1e-9
	for i := range slopes {
		slopes[i] -= want[i] / total
	}
	return slopes
}

// outlineLoss is the mean cross-entropy less the soft Dice coefficient, which
// makes a small lesion count as much as a large one.
func outlineLoss(scores, want []float32) []float32 {
	p := make([]float32, len(scores))
	for i, s := range scores {
		p[i] = logistic(s)
	}
	both, total := simd.Dot(p, want), sum(p)+sum(want)+1
	for i, v := range p {
		p[i] = (v-want[i])/float32(len(p)) - 2*(want[i]*total-both)/(total*total)*v*(1-v)
	}
	return p
}
