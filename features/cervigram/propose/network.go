package propose

import "example.com/akin/internal/simd"

// hiddenUnits is the size of a network's one hidden layer.
const hiddenUnits = 32

// A network scores each cell of the grid from its row of features, through one
// layer of rectified units. Its weights are a row for each unit, the last
// feature being the constant 1, and then the units' output weights.
type network []float32

// networkLength returns the number of weights in a network for rows of so many features.
func networkLength(features int) int { return hiddenUnits * (features + 1) }

// layers returns the weights of the hidden layer and of the output, which share n's memory.
func (n network) layers() (hidden simd.Matrix, output []float32) {
	features := len(n)/hiddenUnits - 1
	return simd.MatrixOf(hiddenUnits, features, n), n[len(n)-hiddenUnits:]
}

// forward returns a score for each row of features, and leaves the hidden units' values in units.
func (n network) forward(features, units simd.Matrix) []float32 {
	hidden, output := n.layers()
	simd.Mul(units, features, simd.Pack(hidden), nil)
	scores := make([]float32, features.Rows)
	for i := range scores {
		row := units.Row(i)
		for j, v := range row {
			row[j] = max(v, 0)
		}
		scores[i] = simd.Dot(row, output)
	}
	return scores
}

// An ensemble is several networks, fitted from different random starts, whose scores are averaged.
type ensemble []network

// score returns the mean score for each row of features.
func (e ensemble) score(features simd.Matrix) []float32 {
	scores := make([]float32, features.Rows)
	units := simd.NewMatrix(features.Rows, hiddenUnits)
	for _, n := range e {
		for i, s := range n.forward(features, units) {
			scores[i] += s / float32(len(e))
		}
	}
	return scores
}
