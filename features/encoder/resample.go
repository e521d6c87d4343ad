package encoder

import (
	"image"
	"math"
	"slices"

	"example.com/akin/internal/simd"
)

// A resizer stretches images to a square, as PyTorch's bilinear interpolation with antialiasing
// does. Each axis is one matrix product. Nothing is rounded to whole grey levels.
type resizer struct {
	side                            int
	pixels, weights, narrow, square []float32
	operand                         simd.Packed
}

// resize returns a matrix that is valid until the next call.
func (r *resizer) resize(img *image.Gray) simd.Matrix {
	width, height := img.Rect.Dx(), img.Rect.Dy()
	if img.Rect.Empty() {
		width, height = 0, 0
	}
	pixels := zeroed(&r.pixels, height, width)
	for y := range height {
		row := pixels.Row(y)
		for x, v := range img.Pix[y*img.Stride:][:width] {
			row[x] = float32(v)
		}
	}
	narrow, square := zeroed(&r.narrow, height, r.side), zeroed(&r.square, r.side, r.side)
	r.operand.Set(r.triangleWeights(width))
	simd.MulAdd(narrow, pixels, &r.operand)
	r.operand.SetTransposed(narrow)
	simd.MulAdd(square, r.triangleWeights(height), &r.operand)
	return square
}

// zeroed returns a matrix of zeros in the given memory, which grows if it must.
func zeroed(memory *[]float32, rows, cols int) simd.Matrix {
	*memory = slices.Grow((*memory)[:0], rows*cols)[:rows*cols]
	clear(*memory)
	return simd.MatrixOf(rows, cols, *memory)
}

// triangleWeights returns the matrix that takes n samples to r.side. The triangle widens with
// the reduction, so that every sample counts.
func (r *resizer) triangleWeights(n int) simd.Matrix {
	m := zeroed(&r.weights, r.side, n)
	step := float64(n) / float64(r.side)
	radius := max(step, 1)
	for i := range r.side {
		centre := (float64(i)+0.5)*step - 0.5
		first := max(0, int(math.Ceil(centre-radius)))
		taps := m.Row(i)[first:min(n, int(centre+radius)+1)]
		var sum float32
		for k := range taps {
			taps[k] = float32(1 - math.Abs(float64(first+k)-centre)/radius)
			sum += taps[k]
		}
		scale(taps, 1/sum)
	}
	return m
}

// cubicWeights returns the matrix that takes from samples to to, as PyTorch's bicubic
// interpolation does: Keys's kernel with a = −¾, the ends repeated, and no antialiasing.
func cubicWeights(to, from int) simd.Matrix {
	const a = -0.75
	m := simd.NewMatrix(to, from)
	for i := range to {
		centre := (float64(i)+0.5)*float64(from)/float64(to) - 0.5
		for k := range 4 {
			j := int(math.Floor(centre)) - 1 + k
			d := math.Abs(float64(j) - centre)
			weight := ((a+2)*d-(a+3))*d*d + 1
			if d > 1 {
				weight = a * (((d-5)*d+8)*d - 4)
			}
			m.Row(i)[min(max(j, 0), from-1)] += float32(weight)
		}
	}
	return m
}
