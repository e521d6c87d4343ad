package box

import (
	"math"

	"example.com/akin/internal/simd"
)

const (
	// slideCell is the side of a cell while sliding, and so the length of a step.
	slideCell = 1.0 / 14
	// slideSamples is the number of samples along the side of such a cell.
	slideSamples = 3
	// slideReach is the number of steps in each direction that even the largest stencil can take.
	slideReach = 3
	// longestSlide is how far any stencil goes in each direction, in units of the image's mean side.
	longestSlide = 0.3
	// scaleCost is what the squared logarithm of the scale takes from a fit, where a squared shift takes 1.
	scaleCost = 0.3
)

// slideScales are the sizes at which a candidate may show the query's anatomy.
var slideScales = []float64{0.72, 0.85, 1, 1.18, 1.39}

// A slider finds roughly where an area of the query lies in a candidate, by trying every step and scale.
type slider struct {
	// field covers all the positions that the area may have.
	field    *grid
	stencils []stencil
	// extent is that of the query.
	extent point
}

// A stencil is the description of the area at one scale, in cells of the same size as the field's.
type stencil struct {
	scale         float64
	columns, rows int
	// edges has rows as long as the field's, filled up with zeros, so that one product compares all of them.
	edges  []int8
	length float64
}

func newSlider(w *workspace, query picture, extent point, a area) *slider {
	largest := times(a.size, slideScales[len(slideScales)-1])
	columns := min(cellCount(real(largest), slideCell)+2*slideReach, mostCells)
	rows := min(cellCount(imag(largest), slideCell)+2*slideReach, mostCells)
	s := &slider{field: gridAround(a.centre, columns, rows, slideCell), extent: extent}
	for _, scale := range slideScales {
		cell := slideCell / scale
		g := gridAround(a.centre, cellCount(real(a.size), cell), cellCount(imag(a.size), cell), cell)
		edges := edgesOf(g.describe(w, query, samePlace))
		padded := make([]int8, ((g.rows-1)*columns+g.columns)*directions)
		rowLen := g.columns * directions
		for row := range g.rows {
			copy(padded[row*columns*directions:], edges[row*rowLen:][:rowLen])
		}
		length := math.Sqrt(float64(simd.DotInt8(edges, edges)) + 1)
		st := stencil{scale: scale, columns: g.columns, rows: g.rows, edges: padded, length: length}
		s.stencils = append(s.stencils, st)
	}
	return s
}

// gridAround returns a grid for sliding, whose cells are squares with this side.
func gridAround(centre point, columns, rows int, cell float64) *grid {
	size := complex(float64(columns)*cell, float64(rows)*cell)
	return newGrid(area{centre: centre, size: size}, columns, rows, slideSamples)
}

// edgesOf returns how far each direction stands out in its cell, as bytes. A cell with no edge has zeros.
func edgesOf(d description) []int8 {
	// typical is the byte that a value of the usual size in the description would have.
	const typical = 24
	gain := typical * float32(math.Sqrt(float64(len(d))))
	edges := make([]int8, len(d))
	for first := 0; first < len(d); first += directions {
		cell := (*[directions]float32)(d[first:])
		mean := (cell[0] + cell[1] + cell[2] + cell[3] + cell[4] + cell[5] + cell[6] + cell[7]) / directions
		for direction, value := range cell {
			edges[first+direction] = int8(simd.Clamp((value-mean)*gain, -math.MaxInt8, math.MaxInt8))
		}
	}
	return edges
}

// slide returns the pose at which the area fits a candidate best, one way round.
func (s *slider) slide(w *workspace, candidate picture, extent point, mirrored bool) pose {
	expected := s.expectedPose(extent, mirrored)
	edges := edgesOf(s.field.describe(w, candidate, expected))
	energy := newEnergyTable(edges, s.field.columns, s.field.rows)

	best := expected
	bestScore := math.Inf(-1)
	for _, st := range s.stencils {
		growth := math.Log(st.scale)
		spareColumns, spareRows := s.field.columns-st.columns, s.field.rows-st.rows
		for row := range spareRows + 1 {
			for column := range spareColumns + 1 {
				x := (float64(column) - float64(spareColumns)/2) * slideCell
				y := (float64(row) - float64(spareRows)/2) * slideCell
				if max(math.Abs(x), math.Abs(y)) > longestSlide {
					continue
				}
				under := edges[(row*s.field.columns+column)*directions:][:len(st.edges)]
				length := math.Sqrt(energy.within(column, row, st.columns, st.rows) + 1)
				cosine := float64(simd.DotInt8(st.edges, under)) / (st.length * length)
				// Of two places that fit alike, such as two fingers, the one nearer to the expected place wins.
				score := cosine - (x*x + y*y) - scaleCost*growth*growth
				if score > bestScore {
					bestScore = score
					best = expected.moved(move{shift: complex(x, y), growth: complex(growth, 0)}, s.field.centre)
				}
			}
		}
	}
	return best
}

// expectedPose puts the area at the same share of a candidate's width and height as it has in the query.
func (s *slider) expectedPose(extent point, mirrored bool) pose {
	x := real(s.field.centre) / real(s.extent)
	y := imag(s.field.centre) / imag(s.extent)
	if mirrored {
		x = 1 - x
	}
	return pose{gain: 1, mirrored: mirrored}.pinned(s.field.centre, complex(x*real(extent), y*imag(extent)))
}

// An energyTable is a summed-area table of the squared edges in a grid's cells.
type energyTable struct {
	// sums has, for each corner of a cell, the sum over all the cells above it and to its left.
	sums   []int32
	stride int
}

func newEnergyTable(edges []int8, columns, rows int) energyTable {
	t := energyTable{sums: make([]int32, (columns+1)*(rows+1)), stride: columns + 1}
	for row := range rows {
		var inRow int32
		for column := range columns {
			for _, edge := range edges[(row*columns+column)*directions:][:directions] {
				inRow += int32(edge) * int32(edge)
			}
			above := row*t.stride + column + 1
			t.sums[above+t.stride] = t.sums[above] + inRow
		}
	}
	return t
}

// within returns the sum over a block of cells, given its first cell and its size.
func (t energyTable) within(column, row, columns, rows int) float64 {
	top := t.sums[row*t.stride+column:]
	bottom := top[rows*t.stride:]
	return float64(bottom[columns] - bottom[0] - top[columns] + top[0])
}
