package cervigram

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"image"
)

// A Marking is what one author drew on one photograph. Coordinates are pixels
// from the top left corner of the top left pixel, y down.
type Marking struct {
	// OS is the centre of the cervical os. It is required.
	OS *Point `json:"os"`
	// AxisDegrees turns 12 o'clock clockwise from straight up.
	AxisDegrees float64 `json:"axis_degrees"`
	// Cervix is the boundary of the cervix. Without it the radius is estimated.
	Cervix Polygon `json:"cervix,omitempty"`
	// Regions may be empty: that marks a cervix with no lesion.
	Regions []Region `json:"regions"`
}

// A Region is one outlined area, less its holes.
type Region struct {
	Type    RegionType `json:"type"`
	Polygon Polygon    `json:"polygon"`
	Holes   []Polygon  `json:"holes,omitempty"`
}

// ParseMarking reads a marking's JSON form. It refuses unknown fields, so that a
// misspelt "holes" is not lost. The outlines are checked by Validate.
func ParseMarking(data []byte) (Marking, error) {
	if len(data) > MaxMarkingBytes {
		return Marking{}, invalid("the JSON has %d bytes; the limit is %d", len(data), MaxMarkingBytes)
	}
	var m Marking
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.DisallowUnknownFields()
	if err := dec.Decode(&m); err != nil {
		return Marking{}, invalid("reading the JSON: %w", err)
	}
	rest := data[dec.InputOffset():]
	if len(bytes.TrimSpace(rest)) > 0 {
		return Marking{}, invalid("text follows the JSON object")
	}
	return m, nil
}

// Scaled returns a copy of a marking drawn on an image of size from, for the
// same picture at size to: from the original to the working copy, or back.
func (m Marking) Scaled(from, to image.Point) Marking { return m.Mapped(scaling(from, to)) }

// Scaled is [Marking.Scaled] for one outline.
func (g Polygon) Scaled(from, to image.Point) Polygon { return g.mapped(scaling(from, to)) }

// scaling returns the function that takes a point of a picture at one size to the same place at another.
func scaling(from, to image.Point) func(Point) Point {
	if from == to {
		return func(p Point) Point { return p }
	}
	// Dividing first keeps a point on the image's edge exactly on it.
	return func(p Point) Point {
		return Point{p.X / float64(from.X) * float64(to.X), p.Y / float64(from.Y) * float64(to.Y)}
	}
}

// points counts the points of the cervix and of all regions.
func (m Marking) points() int {
	n := len(m.Cervix)
	for _, r := range m.Regions {
		n += r.points()
	}
	return n
}

// Mapped returns a copy with every point moved by f. The axis is left as it is.
func (m Marking) Mapped(f func(Point) Point) Marking {
	out := Marking{AxisDegrees: m.AxisDegrees, Cervix: m.Cervix.mapped(f), Regions: make([]Region, len(m.Regions))}
	if m.OS != nil {
		out.OS = new(f(*m.OS))
	}
	for i, r := range m.Regions {
		out.Regions[i] = r.Mapped(f)
	}
	return out
}

// Mapped returns a copy with every point moved by f.
func (r Region) Mapped(f func(Point) Point) Region {
	out := Region{Type: r.Type, Polygon: r.Polygon.mapped(f)}
	for _, hole := range r.Holes {
		out.Holes = append(out.Holes, hole.mapped(f))
	}
	return out
}

// Area returns the area inside the outline and outside the holes.
func (r Region) Area() float64 {
	area := r.Polygon.Area()
	for _, hole := range r.Holes {
		area -= hole.Area()
	}
	return area
}

// rings returns the outline, then the holes.
func (r Region) rings() []Polygon { return append([]Polygon{r.Polygon}, r.Holes...) }

// points counts the points of the outline and of the holes.
func (r Region) points() int {
	n := len(r.Polygon)
	for _, hole := range r.Holes {
		n += len(hole)
	}
	return n
}

// ErrMarking is wrapped by every error that a faulty marking causes.
var ErrMarking = errors.New("invalid marking")

// invalid returns an error that wraps ErrMarking.
func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %w", ErrMarking, fmt.Errorf(format, args...))
}
