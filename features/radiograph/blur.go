package radiograph

import (
	"math"
	"slices"

	"example.com/akin/internal/simd"
)

// A blur reduces planes of one size to another with a Gaussian window. Each direction is a product
// with a matrix that is zero but for a band along its diagonal, so only blocks of that band are kept.
type blur struct {
	// w and h are the size of the result.
	w, h int
	// down holds the blocks for the vertical direction, and across those for the horizontal one.
	down, across []band
}

// A band holds the weights for some neighbouring outputs: a row for each output, and a column for each input from first
// on. A band of blur.across multiplies from the right, and so is stored transposed.
type band struct {
	first   int
	weights simd.Matrix
}

// bandRows is the number of output rows that are computed at once. It has no effect on the result.
var bandRows = simd.TileRows()

// newBlur reduces fromW×fromH to w×h. The window's standard deviation is given in pixels of the result.
func newBlur(fromW, fromH, w, h int, deviation float64) blur {
	b := blur{w: w, h: h}
	for group := range slices.Chunk(windows(fromH, h, deviation), bandRows) {
		first, end := group[0].first, group[len(group)-1].end()
		weights := simd.NewMatrix(len(group), end-first)
		for y, window := range group {
			copy(weights.Row(y)[window.first-first:], window.weights)
		}
		b.down = append(b.down, band{first: first, weights: weights})
	}
	for group := range slices.Chunk(windows(fromW, w, deviation), panelWidth) {
		first, end := group[0].first, group[len(group)-1].end()
		weights := simd.NewMatrix(end-first, panelWidth)
		for x, window := range group {
			for k, weight := range window.weights {
				row := window.first - first + k
				weights.Data[row*panelWidth+x] = weight
			}
		}
		b.across = append(b.across, band{first: first, weights: weights})
	}
	return b
}

// A window holds the weights for one output: one for each input from first on.
type window struct {
	first   int
	weights []float32
}

// end returns the index that follows the window's last input.
func (w window) end() int { return w.first + len(w.weights) }

// windows returns the Gaussian window of each output, along one direction. The weights of each sum to 1.
func windows(inputs, outputs int, deviation float64) []window {
	// A window reaches this many standard deviations to either side.
	const reach = 3
	step := float64(inputs) / float64(outputs)
	deviation *= max(step, 1)
	inverseDeviation := 1 / deviation

	// The windows are parts of one slice, so that one call of Exp turns all their exponents into weights. Appending
	// must never move that slice, so it starts with room for every window at its widest.
	widest := int(2*reach*deviation + 2)
	all := make([]float32, 0, outputs*widest)
	out := make([]window, outputs)
	for i := range out {
		centre := (float64(i)+0.5)*step - 0.5
		first := max(0, int(math.Ceil(centre-reach*deviation)))
		end := min(inputs, int(centre+reach*deviation)+1)
		start := len(all)
		for j := first; j < end; j++ {
			d := (float64(j) - centre) * inverseDeviation
			all = append(all, float32(-d*d/2))
		}
		out[i] = window{first: first, weights: all[start:]}
	}
	simd.Exp(all, all)
	for _, w := range out {
		var sum float32
		for _, weight := range w.weights {
			sum += weight
		}
		for j := range w.weights {
			w.weights[j] /= sum
		}
	}
	return out
}

// reduce applies a blur to each layer of a stack. The result lies in the memory of buffer.
func (w *workspace) reduce(buffer *simd.Matrix, stack plane, layers int, b blur) plane {
	// For the vertical pass, the stack is read as one wide image that has its layers side by side.
	width := layers * stack.Stride
	sideBySide := simd.MatrixOf(stack.Rows/layers, width, stack.Data)
	blurredDown := w.blurredDown.Reuse(b.h, width)
	for i, band := range b.down {
		inputs := sideBySide.Block(band.first, 0, band.weights.Cols, width)
		outputs := blurredDown.Block(i*bandRows, 0, band.weights.Rows, width)
		simd.MulPlain(outputs, band.weights, inputs)
	}

	// For the horizontal pass, the same memory is read as a stack again.
	rows := b.h * layers
	stacked := simd.MatrixOf(rows, stack.Stride, blurredDown.Data)
	out := newPlane(buffer, rows, b.w)
	for i, band := range b.across {
		inputs := stacked.Block(0, band.first, rows, band.weights.Rows)
		outputs := padded(out).Block(0, i*panelWidth, rows, panelWidth)
		simd.MulPlain(outputs, inputs, band.weights)
	}
	return out
}
