package encoder

import (
	"image"
	"math"
	"slices"

	"example.com/akin/internal/simd"
)

// A resizer stretches images to one size, as PyTorch's bilinear interpolation with antialiasing
// does. Each axis is one matrix product. Nothing is rounded to whole grey levels.
type resizer struct {
	// size is that of the result, in pixels.
	size image.Point
	// The rest is memory that is reused from one image to the next.
	pixels, weights, resizedRows, resized []float32
	operand                               simd.Packed
}

// resize returns the image as a matrix of grey levels, which is valid until the next call.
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
	// The rows are resized first, and then the columns.
	resizedRows := zeroed(&r.resizedRows, height, r.size.X)
	r.operand.Set(r.triangleWeights(r.size.X, width))
	simd.MulAdd(resizedRows, pixels, &r.operand)
	resized := zeroed(&r.resized, r.size.Y, r.size.X)
	r.operand.SetTransposed(resizedRows)
	simd.MulAdd(resized, r.triangleWeights(r.size.Y, height), &r.operand)
	return resized
}

// zeroed returns a matrix of zeros in the given memory, which grows if it must.
func zeroed(memory *[]float32, rows, cols int) simd.Matrix {
	*memory = slices.Grow((*memory)[:0], rows*cols)[:rows*cols]
	clear(*memory)
	return simd.MatrixOf(rows, cols, *memory)
}

// triangleWeights returns the matrix that takes so many inputs to so many outputs. The triangle widens with
// the reduction, so that every sample counts.
func (r *resizer) triangleWeights(outputs, inputs int) simd.Matrix {
	m := zeroed(&r.weights, outputs, inputs)
	step := float64(inputs) / float64(outputs)
	radius := max(step, 1)
	for i := range outputs {
		centre := (float64(i)+0.5)*step - 0.5
		first := max(0, int(math.Ceil(centre-radius)))
		end := min(inputs, int(centre+radius)+1)
		taps := m.Row(i)[first:end]
		var sum float32
		for k := range taps {
			taps[k] = float32(1 - math.Abs(float64(first+k)-centre)/radius)
			sum += taps[k]
		}
		scale(taps, 1/sum)
	}
	return m
}

// cubicWeights returns the matrix that interpolates so many outputs from so many inputs, as PyTorch's
// bicubic interpolation does: by Keys's kernel, with the ends repeated and no antialiasing.
func cubicWeights(outputs, inputs int) simd.Matrix {
	m := simd.NewMatrix(outputs, inputs)
	for i := range outputs {
		centre := (float64(i)+0.5)*float64(inputs)/float64(outputs) - 0.5
		// The kernel covers two inputs on either side of the centre.
		first := int(math.Floor(centre)) - 1
		for j := first; j < first+4; j++ {
			weight := keysKernel(math.Abs(float64(j) - centre))
			input := min(max(j, 0), inputs-1)
			m.Row(i)[input] += float32(weight)
		}
	}
	return m
}

// keysKernel returns Keys's cubic convolution kernel, with a = −¾, at a distance from 0 to 2.
func keysKernel(d float64) float64 {
	const a = -0.75
	if d > 1 {
		return a * (((d-5)*d+8)*d - 4)
	}
	return ((a+2)*d-(a+3))*d*d + 1
}
