package radiograph

import (
	"math"
	"slices"

	"example.com/akin/internal/simd"
)

// A blur reduces planes of one size to another with a Gaussian window. Each direction is a product
// with a matrix that is zero but for a band, so only the blocks along the band are kept.
type blur struct {
	w, h         int
	down, across []band
}

// A band holds the weights of some neighbouring results: a row for each, and a column for each value from first on.
// A band across multiplies from the right, and so is transposed.
type band struct {
	first   int
	weights simd.Matrix
}

// bandRows is the number of rows that are blurred at once.
const bandRows = 4

// newBlur reduces fromW×fromH to w×h. The window's deviation is given in steps of the result.
func newBlur(fromW, fromH, w, h int, deviation float64) blur {
	b := blur{w: w, h: h}
	for some := range slices.Chunk(windows(fromH, h, deviation), bandRows) {
		first := some[0].first
		weights := simd.NewMatrix(len(some), some[len(some)-1].end()-first)
		for y, window := range some {
			copy(weights.Row(y)[window.first-first:], window.weights)
		}
		b.down = append(b.down, band{first, weights})
	}
	for some := range slices.Chunk(windows(fromW, w, deviation), panel) {
		first := some[0].first
		weights := simd.NewMatrix(some[len(some)-1].end()-first, panel)
		for x, window := range some {
			for k, weight := range window.weights {
				weights.Data[(window.first-first+k)*panel+x] = weight
			}
		}
		b.across = append(b.across, band{first, weights})
	}
	return b
}

// A window holds one result's weights, for the values from first on.
type window struct {
	first   int
	weights []float32
}

func (w window) end() int { return w.first + len(w.weights) }

func windows(from, to int, deviation float64) []window {
	step := float64(from) / float64(to)
	deviation *= max(step, 1)
	sharpness := 1 / deviation
	// They share one slice, which goes through Exp at once. It must never move, so it has room for the widest of each.
	out, all := make([]window, to), make([]float32, 0, to*int(6*deviation+2))
	for i := range out {
		centre, start := (float64(i)+0.5)*step-0.5, len(all)
		first, end := max(0, int(math.Ceil(centre-3*deviation))), min(from, int(centre+3*deviation)+1)
		for j := first; j < end; j++ {
			d := (float64(j) - centre) * sharpness
			all = append(all, float32(-d*d/2))
		}
		out[i] = window{first, all[start:]}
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

// reduce applies a blur to a stack of so many layers. The result lies in room.
func (w *workspace) reduce(room *simd.Matrix, stack plane, layers int, b blur) plane {
	width := layers * stack.Stride
	wide, tall := simd.MatrixOf(stack.Rows/layers, width, stack.Data), w.tall.Reuse(b.h, width)
	for i, band := range b.down {
		simd.MulPlain(tall.Block(i*bandRows, 0, band.weights.Rows, width), band.weights, wide.Block(band.first, 0, band.weights.Cols, width))
	}
	rows := b.h * layers
	tall = simd.MatrixOf(rows, stack.Stride, tall.Data)
	out := newPlane(room, rows, b.w)
	for i, band := range b.across {
		simd.MulPlain(padded(out).Block(0, i*panel, rows, panel), tall.Block(0, band.first, rows, band.weights.Rows), band.weights)
	}
	return out
}
