package record

import (
	"image"
	"math"

	"example.com/akin/features/cervigram"
)

// Orientation says how a picture's stored pixels must be turned or mirrored to stand upright. It has the values 2 to 8
// of the Orientation tag (TIFF 6.0, section 8), which EXIF shares, or else [AsStored].
type Orientation int

// AsStored is the orientation of pixels that are shown as the file has them.
const AsStored Orientation = 0

// orientationSteps are done in the order of their fields.
type orientationSteps struct{ swapAxes, mirrorX, mirrorY bool }

var stepsOf = map[Orientation]orientationSteps{
	2: {mirrorX: true},
	3: {mirrorX: true, mirrorY: true},
	4: {mirrorY: true},
	5: {swapAxes: true},
	6: {swapAxes: true, mirrorX: true},
	7: {swapAxes: true, mirrorX: true, mirrorY: true},
	8: {swapAxes: true, mirrorY: true},
}

// OrientationOfTag returns the orientation for a value of the tag. It is [AsStored] for 1, and for an undefined value.
func OrientationOfTag(value int) Orientation {
	if _, turns := stepsOf[Orientation(value)]; !turns {
		return AsStored
	}
	return Orientation(value)
}

// Inverse returns the orientation that leads back to the stored pixels.
func (o Orientation) Inverse() Orientation {
	const quarterClockwise, quarterAnticlockwise = 6, 8
	switch o {
	case quarterClockwise:
		return quarterAnticlockwise
	case quarterAnticlockwise:
		return quarterClockwise
	}
	return o
}

// Size returns the size of a picture once it is turned.
func (o Orientation) Size(before image.Point) image.Point {
	if stepsOf[o].swapAxes {
		return image.Pt(before.Y, before.X)
	}
	return before
}

// Point returns where a point lies once its picture, which has a size, is turned.
func (o Orientation) Point(p cervigram.Point, size image.Point) cervigram.Point {
	steps := stepsOf[o]
	turnedSize := o.Size(size)
	if steps.swapAxes {
		p = cervigram.Point{X: p.Y, Y: p.X}
	}
	if steps.mirrorX {
		p.X = float64(turnedSize.X) - p.X
	}
	if steps.mirrorY {
		p.Y = float64(turnedSize.Y) - p.Y
	}
	return p
}

// Marking returns a marking that lies on the same tissue once its picture, which has a size, is turned.
// An axis that a person has set turns along. Without one, 12 o'clock is straight up in the turned picture.
func (o Orientation) Marking(m cervigram.Marking, size image.Point) cervigram.Marking {
	turned := m.Mapped(func(p cervigram.Point) cervigram.Point { return o.Point(p, size) })
	if m.AxisDegrees == 0 || o == AsStored {
		return turned
	}
	const radiansPerDegree = math.Pi / 180
	sin, cos := math.Sincos(m.AxisDegrees * radiansPerDegree)
	// In a picture without a size, a point is only a direction.
	twelveOClock := o.Point(cervigram.Point{X: sin, Y: -cos}, image.Point{})
	turned.AxisDegrees = math.Atan2(twelveOClock.X, -twelveOClock.Y) / radiansPerDegree
	return turned
}
