package box

import (
	"math"

	"example.com/akin/internal/simd"
)

const (
	directions = simd.Directions
	// mostCells is the most cells along one side of a grid. It is the width of the matrix kernels.
	mostCells = 32
	// sampleBlock is the number of values that the sampling and gradient kernels work on at once.
	sampleBlock = 16
)

// A grid divides an area of the query into cells. It describes what lies under it in any picture, at any pose.
type grid struct {
	area
	columns, rows int
	// samples is the number of samples along each side of a cell.
	samples int
	// down and across hold the weight of each row and column of samples in each row and column of cells.
	down, across simd.Matrix
}

// gridOver returns a grid of about gridCells cells, which are as nearly square as they can be.
func gridOver(a area, samples int) *grid {
	side := math.Sqrt(real(a.size) * imag(a.size) / gridCells)
	return newGrid(a, cellCount(real(a.size), side), cellCount(imag(a.size), side), samples)
}

// cellCount returns the number of cells with this side that best fill a length.
func cellCount(length, side float64) int {
	return min(max(1, int(math.Round(length/side))), mostCells)
}

func newGrid(a area, columns, rows, samples int) *grid {
	g := &grid{area: a, columns: columns, rows: rows, samples: samples}
	g.down = simd.NewMatrix(rows, rows*samples)
	for row := range rows {
		copy(g.down.Row(row), cellWeights(row, rows, samples))
	}
	g.across = simd.NewMatrix(columns*samples, mostCells)
	for column := range columns {
		for x, weight := range cellWeights(column, columns, samples) {
			g.across.Row(x)[column] = weight
		}
	}
	return g
}

// cellWeights returns the weight of each sample of a line in one of its cells. They follow a Gaussian, so that a small
// shift changes a description only a little.
func cellWeights(cell, cells, samples int) []float32 {
	const (
		// deviation is in cells.
		deviation = 0.5
		// reach is in deviations. Weights beyond it would be so small that they slow the processor down.
		reach = 4
	)
	weights := make([]float32, cells*samples)
	var sum float32
	for n := range weights {
		offset := (float64(n)+0.5)/float64(samples) - (float64(cell) + 0.5)
		deviations := offset / deviation
		if math.Abs(deviations) < reach {
			weights[n] = float32(math.Exp(-deviations * deviations / 2))
			sum += weights[n]
		}
	}
	for n := range weights {
		weights[n] /= sum
	}
	return weights
}

// cellSize returns the width and height of a cell.
func (g *grid) cellSize() point {
	return complex(real(g.size)/float64(g.columns), imag(g.size)/float64(g.rows))
}

// sampleSpacing returns the distance between neighbouring samples, in the direction in which it is smaller.
func (g *grid) sampleSpacing() float64 {
	return min(real(g.cellSize()), imag(g.cellSize())) / float64(g.samples)
}

// A description has a value for each direction of each cell of a grid, with the cells in reading order.
// As a vector it has a length of 1, unless the picture is blank there.
type description []float32

// A workspace has the memory that one goroutine needs for one candidate after another.
type workspace struct {
	picture, sampled, gradients, pooledDown, pooled simd.Matrix
}

// describe returns the description of what lies under the grid.
func (g *grid) describe(w *workspace, pic picture, p pose) description {
	strengths := g.strengths(w, pic, p)
	d := make(description, g.rows*g.columns*directions)
	var total float32
	for row := range g.rows {
		cells := d[row*g.columns*directions:]
		for direction := range directions {
			for column, strength := range strengths.Row(row*directions + direction)[:g.columns] {
				cells[column*directions+direction] = strength
				total += strength
			}
		}
	}
	d.normalize(total / float32(g.rows*g.columns))
	return d
}

// strengths returns how strong the gradient is in each direction and cell. Each row of cells has a row for each
// direction. The result lies in the workspace.
func (g *grid) strengths(w *workspace, pic picture, p pose) simd.Matrix {
	width, height := g.columns*g.samples, g.rows*g.samples
	spacing := times(g.cellSize(), 1/float64(g.samples))
	right := p.direction(complex(real(spacing), 0))
	down := p.direction(complex(0, imag(spacing)))

	// A gradient needs one more sample on each side.
	const border = 2
	paddedWidth := wholeBlocks(width)
	sampled := w.sampled.Reuse(height+border, paddedWidth+sampleBlock)
	start := p.at(g.centre - g.size/2 - spacing/2)
	for y := range sampled.Rows {
		pic.sample(sampled.Row(y)[:wholeBlocks(width+border)], start, right)
		start += down
	}

	gradients := w.gradients.Reuse(height*directions, paddedWidth)
	for y := range height {
		layers := gradients.Block(y*directions, 0, directions, paddedWidth)
		simd.Gradients(layers, sampled.Row(y)[1:], sampled.Row(y+1), sampled.Row(y + 2)[1:])
	}

	// For the vertical pass, the directions are read as one wide image that has them side by side.
	sideBySide := simd.MatrixOf(height, directions*paddedWidth, gradients.Data)
	pooledDown := w.pooledDown.Reuse(g.rows, directions*paddedWidth)
	simd.MulPlain(pooledDown, g.down, sideBySide)

	stacked := simd.MatrixOf(g.rows*directions, paddedWidth, pooledDown.Data)
	pooled := w.pooled.Reuse(stacked.Rows, mostCells)
	simd.MulPlain(pooled, stacked.Block(0, 0, stacked.Rows, width), g.across)
	return pooled
}

// wholeBlocks rounds a number of samples up to a multiple of sampleBlock.
func wholeBlocks(samples int) int { return (samples + sampleBlock - 1) / sampleBlock * sampleBlock }

// normalize turns the strengths of the gradient into a description, given their mean sum in a cell. It takes out the
// picture's contrast, and keeps one hard edge, such as that of a marker or a collimator, from outweighing all else.
func (d description) normalize(meanStrength float32) {
	const (
		// A cell is half saturated when its gradient is this many times as strong as the mean.
		saturation = 3
		// faintest is a gradient, in grey levels for each sample, that is no more than rounding.
		faintest = 0.01
	)
	floor := saturation*meanStrength + faintest
	var squaredLength float32
	for first := 0; first < len(d); first += directions {
		cell := (*[directions]float32)(d[first:])
		strength := cell[0] + cell[1] + cell[2] + cell[3] + cell[4] + cell[5] + cell[6] + cell[7]
		gain := 1 / (strength + floor)
		for direction := range cell {
			cell[direction] *= gain
		}
		squaredLength += strength * gain
	}
	gain := 1 / (squaredLength + faintest)
	for n, share := range d {
		d[n] = float32(math.Sqrt(float64(share * gain)))
	}
}
