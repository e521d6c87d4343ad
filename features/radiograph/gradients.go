package radiograph

import (
	"math"

	"example.com/akin/internal/simd"
)

const (
	// directions is the number of gradient directions, counted from rightwards towards downwards.
	directions = 8
	// cellSide is the side of a cell in pixels, and patchSide that of a patch in cells.
	cellSide  = 4
	patchSide = 4
	patchLen  = patchSide * patchSide * directions

	// faint is the gradient below which a cell counts as flat, so that noise is not stretched into shape.
	faint = 0.002
)

// cellGrids are the scales at which an image is described, as sides of a square grid of cells.
var cellGrids = [...]int{14, 21, 32}

// cells returns the strength of each gradient direction in a grid of about side×side cells,
// as a stack of planes (see reduce).
func cells(p plane, side int) simd.Matrix {
	w, h := sizeForArea(float64(p.Cols)/float64(p.Rows), side)
	return reduce(gradients(reduce(p, 1, w*cellSide, h*cellSide, 0.4)), directions, w, h, 0.5)
}

// gradients splits each pixel's gradient between the axis and the diagonal that enclose it.
func gradients(p plane) simd.Matrix {
	w := p.Cols
	out := simd.NewMatrix(p.Rows, directions*w)
	// Both are indexed by bits: the gradient points left, points up, and is steep.
	axis, diagonal := [8]int{0, 4, 0, 4, 2, 2, 6, 6}, [4]int{1, 3, 7, 5}
	for y := range p.Rows {
		above, row, below, dst := p.Row(max(y-1, 0)), p.Row(y), p.Row(min(y+1, p.Rows-1)), out.Row(y)
		for x := range row {
			dx, dy := (row[min(x+1, w-1)]-row[max(x-1, 0)])/2, (below[x]-above[x])/2
			excess := abs(dx) - abs(dy)
			octant := math.Float32bits(dx)>>31 | math.Float32bits(dy)>>31<<1 | math.Float32bits(excess)>>31<<2
			dst[axis[octant&7]*w+x] = abs(excess)
			dst[diagonal[octant&3]*w+x] = (abs(dx) + abs(dy) - abs(excess)) * (math.Sqrt2 / 2)
		}
	}
	return out
}

// patches describes every patch of a grid of cells in the manner of RootSIFT: the square roots of
// each cell's and direction's share of the patch's gradient. It passes them to visit a row at a
// time, with the row's height from −½ to ½. Patches overhang the grid by one cell.
func patches(grid simd.Matrix, visit func(row simd.Matrix, height float32)) {
	w, h := grid.Cols/directions, grid.Rows
	stride := w + 2
	roots, totals := make([]float32, (h+2)*stride*directions), make([]float32, (h+2)*stride)
	for y := range h {
		for d := range directions {
			for x, v := range grid.Row(y)[d*w:][:w] {
				cell := (y+1)*stride + x + 1
				roots[cell*directions+d] = sqrt(v)
				totals[cell] += v
			}
		}
	}
	row, rows := simd.NewMatrix(w+3-patchSide, patchLen), h+3-patchSide
	for y := range rows {
		for x := range row.Rows {
			total := float32(faint * patchSide * patchSide)
			for dy := range patchSide {
				for _, v := range totals[(y+dy)*stride+x:][:patchSide] {
					total += v
				}
			}
			const lineLen = patchSide * directions
			gain := 1 / sqrt(total)
			for dy := range patchSide {
				dst := (*[lineLen]float32)(row.Row(x)[dy*lineLen:])
				for i, v := range (*[lineLen]float32)(roots[((y+dy)*stride+x)*directions:]) {
					dst[i] = v * gain
				}
			}
		}
		visit(row, centred(y, rows))
	}
}

// centred returns the middle of step i of n, on a scale from −½ to ½.
func centred(i, n int) float32 { return (float32(i)+0.5)/float32(n) - 0.5 }

// mirroredIndex returns where value i of a patch lies in the patch's mirror image.
func mirroredIndex(i int) int {
	y, x, d := i/directions/patchSide, i/directions%patchSide, i%directions
	return (y*patchSide+patchSide-1-x)*directions + (directions+directions/2-d)%directions
}
