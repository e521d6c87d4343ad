package radiograph

import "example.com/akin/internal/simd"

const (
	directions = simd.Directions
	// cellSide is the side of a cell in pixels, and patchSide that of a patch in cells.
	cellSide  = 4
	patchSide = 4
	patchLen  = patchSide * patchSide * directions

	// faintGradient is the strength below which a cell counts as flat, so that noise is not stretched into shape.
	faintGradient = 0.002
)

// cellGrids are the scales at which an image is described, as sides of a square grid of cells.
var cellGrids = [...]int{14, 21, 32}

// scales holds two blurs for each of the cellGrids. One takes a plane to the size at which gradients are computed, and
// the other pools those gradients into cells.
type scales [len(cellGrids)]struct{ pixels, cells blur }

// newScales makes the blurs for every plane of p's size.
func newScales(p plane) *scales {
	// These are the blurs' standard deviations, in pixels and in cells.
	const (
		pixelDeviation = 0.4
		cellDeviation  = 0.5
	)
	var s scales
	for i, side := range cellGrids {
		w, h := sizeForArea(float64(p.Cols)/float64(p.Rows), side)
		s[i].pixels = newBlur(p.Cols, p.Rows, w*cellSide, h*cellSide, pixelDeviation)
		s[i].cells = newBlur(w*cellSide, h*cellSide, w, h, cellDeviation)
	}
	return &s
}

// grids hold the strength of each gradient direction in each cell: a stack for each of the cellGrids.
type grids [len(cellGrids)]plane

// grids computes the grids of a plane. They are valid until the next call.
func (w *workspace) grids(p plane, s *scales) (g grids) {
	for i, scale := range s {
		reduced := w.reduce(&w.reduced, p, 1, scale.pixels)
		gradients := w.gradientsOf(reduced)
		g[i] = w.reduce(&w.cells[i], gradients, directions, scale.cells)
	}
	return g
}

// gradientsOf returns p's gradients as a stack with a layer for each direction. The edge is repeated.
func (w *workspace) gradientsOf(p plane) plane {
	out := newPlane(&w.gradients, p.Rows*directions, p.Cols)
	from, to := padded(p), padded(out)
	// line holds one row, with its first and last pixels repeated at the ends.
	line := w.line.Reuse(1, p.Stride+2).Data
	for y := range p.Rows {
		row := p.Row(y)
		copy(line[1:], row)
		line[0] = row[0]
		line[p.Cols+1] = row[p.Cols-1]
		above := from.Row(max(y-1, 0))
		below := from.Row(min(y+1, p.Rows-1))
		simd.Gradients(to.Block(y*directions, 0, directions, p.Stride), above, line, below)
	}
	return out
}

// cellRoots rearranges a grid for eachPatch, and adds a border of one empty cell. In roots, the square roots of each
// cell's directions lie next to each other. totals holds the sum of each cell's directions, before the roots are taken.
func (w *workspace) cellRoots(grid plane) (roots plane, totals simd.Matrix) {
	gridHeight := grid.Rows / directions
	width, height := grid.Cols+2, gridHeight+2
	roots = newPlane(&w.roots, height, width*directions)
	totals = w.totals.Reuse(height, width)
	clear(roots.Data)
	clear(totals.Data)
	stride := grid.Stride
	for y := range gridHeight {
		from := grid.Data[y*directions*stride:]
		to := roots.Row(y + 1)[directions:]
		for x := range grid.Cols {
			// The eight directions are written out, because the compiler does not unroll a loop.
			cell := (*[directions]float32)(to[x*directions:])
			cell[0] = from[x]
			cell[1] = from[1*stride+x]
			cell[2] = from[2*stride+x]
			cell[3] = from[3*stride+x]
			cell[4] = from[4*stride+x]
			cell[5] = from[5*stride+x]
			cell[6] = from[6*stride+x]
			cell[7] = from[7*stride+x]
			totals.Data[(y+1)*width+x+1] = sum4(cell[:]) + sum4(cell[4:])
		}
	}
	simd.SignedRoot(roots.Data)
	return roots, totals
}

// eachPatch describes every patch of a grid of cells in the manner of RootSIFT: by the square root of each cell's and
// direction's share of the patch's gradient. Patches overhang the grid by one cell.
//
// visit gets the square roots of the gradients, the gain that turns them into the roots of their shares, and the
// patch's place, from −½ to ½ in each direction.
func (w *workspace) eachPatch(grid plane, visit func(roots []float32, gain, x, y float32)) {
	// lineLen is the number of values in one row of a patch's cells.
	const lineLen = patchSide * directions
	roots, totals := w.cellRoots(grid)
	width, height := totals.Cols, totals.Rows
	columns, rows := width+1-patchSide, height+1-patchSide

	// Each column of patches is copied into a strip as wide as a patch, in which every patch is one stretch of memory.
	memory := w.strip.Reuse(height, lineLen+1).Data
	strip := memory[:height*lineLen]
	lineTotals := memory[height*lineLen:]
	for x := range columns {
		for y := range lineTotals {
			line := (*[lineLen]float32)(strip[y*lineLen:])
			*line = [lineLen]float32(roots.Data[y*roots.Stride+x*directions:])
			lineTotals[y] = sum4(totals.Data[y*width+x:])
		}
		across := centred(x, columns)
		for y := range rows {
			patch := strip[y*lineLen:][:patchLen]
			total := faintGradient*patchSide*patchSide + sum4(lineTotals[y:])
			visit(patch, 1/sqrt(total), across, centred(y, rows))
		}
	}
}

// sum4 adds the first four values. Reading the last of them first saves three bounds checks.
func sum4(v []float32) float32 { return v[3] + v[2] + (v[1] + v[0]) }

// centred returns the middle of step i of n, on a scale from −½ to ½.
func centred(i, n int) float32 { return (float32(i)+0.5)/float32(n) - 0.5 }

// mirroredIndex returns where value i of a patch lies in the patch's mirror image.
func mirroredIndex(i int) int {
	cell, direction := i/directions, i%directions
	y, x := cell/patchSide, cell%patchSide
	mirroredX := patchSide - 1 - x
	// A mirror turns an angle into half a turn less that angle.
	mirroredDirection := (directions + directions/2 - direction) % directions
	return (y*patchSide+mirroredX)*directions + mirroredDirection
}
