package radiograph

import (
	"math"
	"slices"

	"example.com/akin/internal/simd"
)

// IsTestPattern reports whether the image is a geometric figure or noise, and not a picture of a body.
//
// A body's thickness changes gradually, and irregularly. So an image is a pattern if it has next to no gradual shading,
// as with any figure of flat areas and sharp edges, and with noise. It is also a pattern if its shading is more regular
// than a body's, as with a ramp or a ball. The limits lie between the test patterns and the radiographs of
// docs/methods.md.
func (v *View) IsTestPattern() bool {
	const (
		leastShading     = 0.008
		mostStraightness = 0.97
		mostSymmetry     = 0.92
	)
	f := v.field()
	if min(f.pixels.Rect.Dx(), f.pixels.Rect.Dy()) < leastPatternSide {
		return false
	}
	cells := f.coarse()
	if !cells.hasShading(leastShading) {
		return true
	}
	straightness, symmetry := cells.halved().regularity()
	return straightness > mostStraightness || symmetry > mostSymmetry
}

const (
	// coarseSide sets the size of a coarseField, which has the area of a square with this side. Its cells are large
	// enough to even out noise.
	coarseSide = 58
	// leastPatternSide is the side in pixels below which a field is too small to be judged.
	leastPatternSide = 24
)

// A coarseField is a field reduced to a few thousand cells, with its contrast stretched to the range from 0 to 1.
type coarseField struct {
	width, height int
	grey          []float32
}

func (f *field) coarse() coarseField {
	// Enlarging a small field would give it flat areas that it does not have.
	ownSide := math.Sqrt(float64(f.pixels.Rect.Dx() * f.pixels.Rect.Dy()))
	width, height := sizeForArea(f.aspect(), min(coarseSide, int(ownSide)))
	c := coarseField{width: width, height: height, grey: make([]float32, width*height)}
	black := float32(f.low)
	gain := 1 / float32(max(f.high-f.low, 1))
	simd.RowsOf(f.pixels).AreaMeans(width, height, func(y int, means []float32) {
		for x, mean := range means {
			c.grey[y*width+x] = simd.Clamp((mean-black)*gain, 0, 1)
		}
	})
	return c
}

// slopeSteps is the number of steps from cell to cell that make a slope. A sharp edge takes two or three.
const slopeSteps = 5

// hasShading reports whether a slope starts at the given share of the places, along rows and along columns.
// It stops as soon as it has found that many, which is early in a radiograph.
func (c coarseField) hasShading(share float64) bool {
	placesInRows := (c.height - 2) * max(c.width-slopeSteps-1, 0)
	placesInColumns := (c.width - 2) * max(c.height-slopeSteps-1, 0)
	needed := share * float64(placesInRows+placesInColumns)
	slopes := 0
	for y := 1; y < c.height-1; y++ {
		for x := 1; x < c.width-1; x++ {
			cell := y*c.width + x
			if x+slopeSteps < c.width && c.startsSlope(cell, 1, c.width) {
				slopes++
			}
			if y+slopeSteps < c.height && c.startsSlope(cell, c.width, 1) {
				slopes++
			}
		}
		if float64(slopes) >= needed {
			return true
		}
	}
	return false
}

// startsSlope reports whether the grey rises or falls steadily from a cell on. The next cell of the line lies at the
// offset along, and the cell beside it at the offset across.
func (c coarseField) startsSlope(cell, along, across int) bool {
	const (
		// leastStep is the change from one cell to the next below which the grey is flat.
		leastStep = 0.002
		// In a steady slope, no step is more than this many times another.
		mostUnevenness = 20
	)
	sign := float32(1)
	if c.grey[cell+along] < c.grey[cell] {
		sign = -1
	}
	var steps [slopeSteps]float32
	for n := range steps {
		at := cell + n*along
		steps[n] = sign * (c.grey[at+along] - c.grey[at])
		if steps[n] <= leastStep {
			return false
		}
	}

	var rise, riseAcross float32
	for n, step := range steps {
		at := cell + n*along
		rise += step
		riseAcross += float32(math.Abs(float64(c.grey[at+across]-c.grey[at-across]))) / 2
	}
	steady := slices.Max(steps[:]) < mostUnevenness*slices.Min(steps[:])
	// A line that grazes a sharp edge also changes gradually, but the grey changes faster across it.
	return steady && rise > riseAcross
}

// regularity returns two measures of the gradients, each from 0 to 1. Straightness is 1 if all are parallel: it is the
// coherence of the structure tensor. Symmetry is 1 if half a turn gives the same image, or its negative.
func (c coarseField) regularity() (straightness, symmetry float64) {
	gradient := func(cell int) (x, y float64) {
		return float64(c.grey[cell+1] - c.grey[cell-1]), float64(c.grey[cell+c.width] - c.grey[cell-c.width])
	}
	var xx, yy, xy, withOpposite float64
	for row := 1; row < c.height-1; row++ {
		for column := 1; column < c.width-1; column++ {
			cell := row*c.width + column
			x, y := gradient(cell)
			oppositeX, oppositeY := gradient(len(c.grey) - 1 - cell)
			xx += x * x
			yy += y * y
			xy += x * y
			withOpposite += x*oppositeX + y*oppositeY
		}
	}
	energy := xx + yy
	return math.Hypot(xx-yy, 2*xy) / energy, math.Abs(withOpposite) / energy
}

// halved returns the field with half as many cells in each direction, and so with less noise.
func (c coarseField) halved() coarseField {
	half := coarseField{width: c.width / 2, height: c.height / 2}
	half.grey = make([]float32, 0, half.width*half.height)
	for y := range half.height {
		above := c.grey[2*y*c.width:]
		below := above[c.width:]
		for x := range half.width {
			sum := above[2*x] + above[2*x+1] + below[2*x] + below[2*x+1]
			half.grey = append(half.grey, sum/4)
		}
	}
	return half
}
