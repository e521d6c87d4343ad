package cervigram

import (
	"image"
	"math"
)

// A Frame is the landmark: the clock face that a colposcopist lays on the cervix.
type Frame struct {
	OS          Point   `json:"os"`
	AxisDegrees float64 `json:"axis_degrees"`
	// Radius is the greatest distance from the os to the cervix outline, in pixels.
	Radius float64 `json:"cervix_radius"`
	// Estimated says that the marking has no cervix outline. Radius is then half
	// the image's long side, or the distance to the farthest marked point if greater.
	Estimated bool `json:"radius_estimated"`
}

// Frame validates a marking drawn on an image of the given size, and returns its landmark.
func (m Marking) Frame(size image.Point) (Frame, error) {
	if err := m.Validate(size); err != nil {
		return Frame{}, err
	}
	return m.frame(size), nil
}

// frame returns the landmark of a marking that is known to be valid.
func (m Marking) frame(size image.Point) Frame {
	f := Frame{OS: *m.OS, AxisDegrees: m.AxisDegrees, Radius: m.Cervix.farthest(*m.OS)}
	if len(m.Cervix) == 0 {
		f.Estimated = true
		f.Radius = float64(max(size.X, size.Y)) / 2
		for _, r := range m.Regions {
			f.Radius = max(f.Radius, r.Polygon.farthest(f.OS))
		}
	}
	return f
}

// Normalise returns a region in the landmark's coordinates: the os at the
// origin, x towards 12 o'clock, y towards 3 o'clock, and the radius as the unit.
func (f Frame) Normalise(r Region) Region {
	sin, cos := math.Sincos(math.Mod(f.AxisDegrees, 360) * math.Pi / 180)
	// The coordinates are the dot products with these vectors, which point to 12 and to 3 o'clock in the image.
	twelve := Point{sin, -cos}.times(1 / f.Radius)
	three := Point{cos, sin}.times(1 / f.Radius)
	return r.Mapped(func(p Point) Point {
		p = p.minus(f.OS)
		return Point{p.dot(twelve), p.dot(three)}
	})
}

// At returns the pixel position at an angle, in turns clockwise from 12 o'clock,
// and a distance from the os, in cervix radii.
func (f Frame) At(angle, radius float64) Point {
	d := direction(angle + f.AxisDegrees/360)
	// In the image, 12 o'clock is towards −y and 3 o'clock towards +x.
	return f.OS.plus(Point{d.Y, -d.X}.times(radius * f.Radius))
}

// turns returns the angle of a normalised point, in turns clockwise from 12 o'clock: at least 0, and less than 1.
func turns(p Point) float64 { return wrap(math.Atan2(p.Y, p.X) / (2 * math.Pi)) }

// direction returns the normalised point at an angle and a radius of 1. It is the inverse of turns.
func direction(angle float64) Point {
	sin, cos := math.Sincos(2 * math.Pi * angle)
	return Point{cos, sin}
}

// wrap drops whole turns. An angle a rounding error short of a turn becomes 0.
func wrap(angle float64) float64 {
	angle -= math.Floor(angle)
	if angle < 1-1e-9 {
		return angle
	}
	return 0
}
