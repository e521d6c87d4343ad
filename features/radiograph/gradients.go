package radiograph

import "example.com/akin/internal/simd"

const (
	directions = simd.Directions
	// cellSide is the side of a cell in pixels, and patchSide that of a patch in cells.
	cellSide  = 4
	patchSide = 4
	patchLen  = patchSide * patchSide * directions

	// faint is the gradient below which a cell counts as flat, so that noise is not stretched into shape.
	faint = 0.002
)

// cellGrids are the scales at which an image is described, as sides of a square grid of cells.
var cellGrids = [...]int{14, 21, 32}

// scales holds, for each of the cellGrids, the blurs from a plane to its pixels and from those to its cells.
type scales [len(cellGrids)]struct{ pixels, cells blur }

// newScales serves every plane of p's size.
func newScales(p plane) *scales {
	var s scales
	for i, side := range cellGrids {
		w, h := sizeForArea(float64(p.Cols)/float64(p.Rows), side)
		s[i].pixels = newBlur(p.Cols, p.Rows, w*cellSide, h*cellSide, 0.4)
		s[i].cells = newBlur(w*cellSide, h*cellSide, w, h, 0.5)
	}
	return &s
}

// grids hold the strength of each gradient direction in each cell: a stack for each of the cellGrids.
type grids [len(cellGrids)]plane

// grids returns those of p, which last until the next call.
func (w *workspace) grids(p plane, s *scales) (g grids) {
	for i, scale := range s {
		g[i] = w.reduce(&w.cells[i], w.split(w.reduce(&w.reduced, p, 1, scale.pixels)), directions, scale.cells)
	}
	return g
}

// split returns p's gradients as a stack with a layer for each direction. The edge is repeated.
func (w *workspace) split(p plane) plane {
	out, line := newPlane(&w.gradients, p.Rows*directions, p.Cols), w.line.Reuse(1, p.Stride+2).Data
	from, to := padded(p), padded(out)
	for y := range p.Rows {
		row := p.Row(y)
		copy(line[1:], row)
		line[0], line[p.Cols+1] = row[0], row[p.Cols-1]
		simd.Gradients(to.Block(y*directions, 0, directions, p.Stride), from.Row(max(y-1, 0)), line, from.Row(min(y+1, p.Rows-1)))
	}
	return out
}

// eachPatch describes every patch of a grid of cells in the manner of RootSIFT: the square roots of
// each cell's and direction's share of the patch's gradient. It passes visit the roots, the gain that
// turns them into those of shares, and the patch's place from −½ to ½. Patches overhang the grid by one cell.
func (w *workspace) eachPatch(grid plane, visit func(roots []float32, gain, x, y float32)) {
	const lineLen = patchSide * directions
	width, height := grid.Cols+2, grid.Rows/directions+2
	roots, totals := newPlane(&w.roots, height, width*directions), w.totals.Reuse(height, width)
	clear(roots.Data)
	clear(totals.Data)
	for y := range grid.Rows / directions {
		from, to, stride := grid.Data[y*directions*grid.Stride:], roots.Row(y + 1)[directions:], grid.Stride
		for x := range grid.Cols {
			at := func(d int) float32 { return from[d*stride+x] }
			cell := (*[directions]float32)(to[x*directions:])
			cell[0], cell[1], cell[2], cell[3], cell[4], cell[5], cell[6], cell[7] = at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7)
			totals.Data[(y+1)*width+x+1] = sum4(cell[:]) + sum4(cell[4:])
		}
	}
	simd.SignedRoot(roots.Data)

	// In a strip of the grid as wide as a patch, each patch is one stretch of memory.
	strip := w.strip.Reuse(height, lineLen+1).Data
	strip, lineTotals := strip[:height*lineLen], strip[height*lineLen:]
	columns, rows := width+1-patchSide, height+1-patchSide
	for x := range columns {
		for y := range lineTotals {
			*(*[lineLen]float32)(strip[y*lineLen:]) = [lineLen]float32(roots.Data[y*roots.Stride+x*directions:])
			lineTotals[y] = sum4(totals.Data[y*width+x:])
		}
		across := centred(x, columns)
		for y := range rows {
			visit(strip[y*lineLen:][:patchLen], 1/sqrt(faint*patchSide*patchSide+sum4(lineTotals[y:])), across, centred(y, rows))
		}
	}
}

func sum4(v []float32) float32 { return v[3] + v[2] + (v[1] + v[0]) }

// centred returns the middle of step i of n, on a scale from −½ to ½.
func centred(i, n int) float32 { return (float32(i)+0.5)/float32(n) - 0.5 }

// mirroredIndex returns where value i of a patch lies in the patch's mirror image.
func mirroredIndex(i int) int {
	y, x, d := i/directions/patchSide, i/directions%patchSide, i%directions
	return (y*patchSide+patchSide-1-x)*directions + (directions+directions/2-d)%directions
}
