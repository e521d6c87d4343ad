package radiograph

import (
	"math"

	"example.com/akin/internal/simd"
)

// A plane is a grey image with values from 0 to 1, or a stack of such images, its layers. A stack is interleaved: it
// holds the first row of each layer, then the second row of each, and so on.
//
// Rows are padded to a multiple of panelWidth, with finite values that mean nothing.
type plane = simd.Matrix

// panelWidth is the number of columns that the matrix kernels work on at once.
const panelWidth = 32

// newPlane makes a plane in the memory of buffer. Its values are left over from earlier use.
func newPlane(buffer *simd.Matrix, rows, cols int) plane {
	paddedCols := (cols + panelWidth - 1) / panelWidth * panelWidth
	return buffer.Reuse(rows, paddedCols).Block(0, 0, rows, cols)
}

// padded returns p with its padding.
func padded(p plane) simd.Matrix { return simd.MatrixOf(p.Rows, p.Stride, p.Data) }

// sizeForArea returns the width and height of a grid of about side×side cells with the given width over height.
// An extreme shape is made less so, which keeps the grid from vanishing.
func sizeForArea(aspect float64, side int) (w, h int) {
	stretch := math.Sqrt(min(max(aspect, 1.0/maxAspect), maxAspect))
	return int(math.Round(float64(side) * stretch)), int(math.Round(float64(side) / stretch))
}

// maxAspect is how many times wider than high, or higher than wide, a grid may be.
const maxAspect = 4

// rotate turns p about its centre within the same frame. Edge pixels fill the corners. The result lies in the memory
// of buffer.
func rotate(buffer *simd.Matrix, p plane, degrees float64) plane {
	out := newPlane(buffer, p.Rows, p.Cols)
	sin64, cos64 := math.Sincos(degrees * math.Pi / 180)
	sin, cos := float32(sin64), float32(cos64)
	cx, cy := float32(p.Cols-1)/2, float32(p.Rows-1)/2
	// Sample fills a multiple of 16 values, so it runs on into the padding.
	sampled := (p.Cols + 15) / 16 * 16
	for y := range p.Rows {
		// Each row of the result is a slanted line through p, which starts here.
		dy := float32(y) - cy
		startX := cx - cos*cx - sin*dy
		startY := cy - sin*cx + cos*dy
		simd.Sample(out.Data[y*out.Stride:][:sampled], p, startX, startY, cos, sin)
	}
	return out
}

func sqrt(v float32) float32 { return float32(math.Sqrt(float64(v))) }
