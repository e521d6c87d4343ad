package simd

import (
	"fmt"
	"math"
)

//go:generate go run ./gen -out plane_amd64.s -stubs plane_amd64.go -pkg simd plane

// Directions is the number of gradient directions, counted from rightwards towards downwards.
const Directions = 8

// Gradients splits each pixel's gradient between the axis and the diagonal that enclose it, and
// writes a row of dst for each direction. The pixels lie between the rows above and below, and
// row has one more at either end. dst.Cols must be a multiple of 16.
func Gradients(dst Matrix, above, row, below []float32) {
	dst.check()
	checkLengths(dst.Rows, Directions)
	checkMultiple(dst.Cols, floatBlock)
	gradientBlocks(dst.Data, dst.Stride, above[:dst.Cols], row[:dst.Cols+2], below[:dst.Cols])
}

func gradientsGo(dst []float32, dstStride int, above, row, below []float32) {
	for d := range Directions {
		clear(dst[d*dstStride:][:len(above)])
	}
	// Both are indexed by the octant. Its bits say that the gradient points left, points up, and is steep.
	axis := [8]int{0, 4, 0, 4, 2, 2, 6, 6}
	diagonal := [4]int{1, 3, 7, 5}
	for x := range above {
		dx, dy := (row[x+2]-row[x])/2, (below[x]-above[x])/2
		excess := Abs(dx) - Abs(dy)
		left := math.Float32bits(dx) >> 31
		up := math.Float32bits(dy) >> 31
		steep := math.Float32bits(excess) >> 31
		octant := left | up<<1 | steep<<2
		dst[axis[octant&7]*dstStride+x] = Abs(excess)
		dst[diagonal[octant&3]*dstStride+x] = (Abs(dx) + Abs(dy) - Abs(excess)) * (math.Sqrt2 / 2)
	}
}

// Sample fills dst with src's values along a line, which starts at (x, y) and moves by (dx, dy).
// It interpolates between four neighbours, and repeats the edge. len(dst) must be a multiple of 16.
func Sample(dst []float32, src Matrix, x, y, dx, dy float32) {
	src.check()
	checkMultiple(len(dst), floatBlock)
	const (
		// A position is kept this far inside the last column and row, so that its neighbours beyond exist.
		margin = 0.001
		// longest is the longest side at which a float32 can still hold that margin.
		longest = 1 << 12
	)
	if min(src.Rows, src.Cols) < 2 || max(src.Rows, src.Stride) > longest {
		panic(fmt.Sprintf("simd: cannot sample a %d×%d matrix", src.Rows, src.Cols))
	}
	right := float32(src.Cols-1) - margin
	bottom := float32(src.Rows-1) - margin
	sampleBlocks(dst, src.Data, int32(src.Stride), x, y, dx, dy, right, bottom)
}

func sampleGo(dst, src []float32, stride int32, x, y, dx, dy, right, bottom float32) {
	for i := range dst {
		sx := Clamp(x+float32(i)*dx, 0, right)
		sy := Clamp(y+float32(i)*dy, 0, bottom)
		ix, iy := int32(sx), int32(sy)
		fx, fy := sx-float32(ix), sy-float32(iy)
		at := src[iy*stride+ix:]
		above := at[0] + fx*(at[1]-at[0])
		below := at[stride] + fx*(at[stride+1]-at[stride])
		dst[i] = above + fy*(below-above)
	}
}

// Clamp limits v to the range from low to high. It is several times faster than min and max,
// which must take care of NaNs and the sign of zero.
func Clamp(v, low, high float32) float32 {
	if v < low {
		return low
	}
	if v > high {
		return high
	}
	return v
}

// Abs is math.Abs for float32.
func Abs(v float32) float32 {
	return math.Float32frombits(math.Float32bits(v) &^ (1 << 31))
}
