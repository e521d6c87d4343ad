package radiograph

import (
	"math"

	"example.com/akin/internal/simd"
)

// A plane is a grey image from 0 to 1, or a stack of them: a row of each layer, then the next row of each.
// Its rows are padded to whole panels of the matrix kernels, with finite values that mean nothing.
type plane = simd.Matrix

const panel = 32

// newPlane makes a plane in the memory of room.
func newPlane(room *simd.Matrix, rows, cols int) plane {
	return room.Reuse(rows, (cols+panel-1)/panel*panel).Block(0, 0, rows, cols)
}

// padded returns p with its padding.
func padded(p plane) simd.Matrix { return simd.MatrixOf(p.Rows, p.Stride, p.Data) }

// sizeForArea returns the width and height of a grid of about side×side cells with the given width over height.
// An extreme shape is made less so, which keeps the grid from vanishing.
func sizeForArea(aspect float64, side int) (w, h int) {
	stretch := math.Sqrt(min(max(aspect, 1.0/maxAspect), maxAspect))
	return int(math.Round(float64(side) * stretch)), int(math.Round(float64(side) / stretch))
}

const maxAspect = 4

// rotate turns p about its centre within the same frame. Edge pixels fill the corners.
func rotate(room *simd.Matrix, p plane, degrees float64) plane {
	out := newPlane(room, p.Rows, p.Cols)
	sin64, cos64 := math.Sincos(degrees * math.Pi / 180)
	sin, cos := float32(sin64), float32(cos64)
	cx, cy := float32(p.Cols-1)/2, float32(p.Rows-1)/2
	for y := range p.Rows {
		dy := float32(y) - cy
		simd.Sample(out.Data[y*out.Stride:][:(p.Cols+15)&^15], p, cx-cos*cx-sin*dy, cy-sin*cx+cos*dy, cos, sin)
	}
	return out
}

func sqrt(v float32) float32 { return float32(math.Sqrt(float64(v))) }
