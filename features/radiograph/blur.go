package radiograph

import (
	"math"

	"example.com/akin/internal/simd"
)

// A blur reduces planes of one size to another with a Gaussian window. Each direction is a product
// with a matrix that is zero but for a band, so only the blocks along the band are kept.
type blur struct {
	w, h         int
	down, across []band
}

// A band holds the weights of some neighbouring results: a row for each, and a column for each value from first on.
type band struct {
	first   int
	weights simd.Matrix
}

// bandRows is the number of rows that are blurred at once.
const bandRows = 4

// newBlur reduces fromW×fromH to w×h. The window's deviation is given in steps of the result.
func newBlur(fromW, fromH, w, h int, deviation float64) blur {
	b := blur{w, h, bands(fromH, h, bandRows, deviation), bands(fromW, w, panel, deviation)}
	for i, across := range b.across { // these multiply from the right
		turned := simd.NewMatrix(across.weights.Cols, panel)
		for x := range across.weights.Rows {
			for k, weight := range across.weights.Row(x) {
				turned.Data[k*panel+x] = weight
			}
		}
		b.across[i].weights = turned
	}
	return b
}

func bands(from, to, size int, deviation float64) []band {
	step := float64(from) / float64(to)
	deviation *= max(step, 1)
	sharpness := 1 / deviation
	window := func(i int) (first, end int, centre float64) {
		centre = (float64(i)+0.5)*step - 0.5
		return max(0, int(math.Ceil(centre-3*deviation))), min(from, int(centre+3*deviation)+1), centre
	}
	out := make([]band, 0, (to+size-1)/size)
	for start := 0; start < to; start += size {
		n := min(size, to-start)
		first, _, _ := window(start)
		_, end, _ := window(start + n - 1)
		b := band{first, simd.NewMatrix(n, end-first)}
		// All of a band goes through Exp at once, with powers that give 0 outside each window.
		for i := range n {
			first, end, centre := window(start + i)
			row := b.weights.Row(i)
			for j := range row {
				row[j] = -1000
			}
			for j := first; j < end; j++ {
				d := (float64(j) - centre) * sharpness
				row[j-b.first] = float32(-d * d / 2)
			}
		}
		simd.Exp(b.weights.Data, b.weights.Data)
		for i := range n {
			first, end, _ := window(start + i)
			weights := b.weights.Row(i)[first-b.first : end-b.first]
			var sum float32
			for _, weight := range weights {
				sum += weight
			}
			for j := range weights {
				weights[j] /= sum
			}
		}
		out = append(out, b)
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
