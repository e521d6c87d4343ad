package cervigram

import (
	"image"
	"math"
)

const (
	// occupiedShare is the part of a region that a quadrant must hold to be listed.
	occupiedShare = 0.05
	// osDisc is the radius round the os within which angles are ignored. So near to the os, a
	// tiny error in drawing would spread a region over every hour of the clock.
	osDisc = 0.03
	// ringRange is the angle range from which a region counts as circumferential.
	// It leaves room for the slit of a ring drawn in one stroke.
	ringRange = 0.97
)

// A Location is the five-value feature of Xue et al., each from 0 to 1. Angles are
// in turns clockwise from 12 o'clock, and radii in cervix radii.
type Location struct {
	AngleRange  float64 `json:"angle_range"`  // the circle less the largest gap
	RadiusRange float64 `json:"radius_range"` // farthest less nearest
	Angle       float64 `json:"angle"`        // circular mean
	Radius      float64 `json:"radius"`       // mean
	Extent      float64 `json:"extent"`       // share of the enclosing annular sector
}

// A Place says where a region lies on the clock face, and how large it is.
type Place struct {
	Location Location `json:"location"`
	// Start is the angle at which the region's range begins.
	Start float64 `json:"start"`
	// Concentration is the mean resultant length: 1 for a region in one
	// direction, 0 for an even ring, whose Angle says nothing.
	Concentration float64 `json:"concentration"`
	// Elongation is the mean of (cos 2θ, sin 2θ), weighted by the squared radius. It
	// tells an upright oval round the os from a level one, which nothing else here does.
	Elongation [2]float64 `json:"elongation"`
	// QuadrantShares is the part of the area in each quadrant, clockwise from 12 o'clock.
	QuadrantShares [4]float64 `json:"quadrant_shares"`
	// Size is the area as a share of the disc of the cervix radius.
	Size float64 `json:"size"`
}

// Clock returns the mean angle to the nearest hour, from 1 to 12.
func (p Place) Clock() int {
	hour := int(math.Round(12 * p.Location.Angle))
	// An hour of 0 becomes 12.
	return (hour+11)%12 + 1
}

// Circumferential reports whether the region surrounds the os.
func (p Place) Circumferential() bool { return p.Location.AngleRange >= ringRange }

// Quadrants lists, in order, those that hold at least 5% of the region. They are
// numbered 1 to 4 clockwise from 12 o'clock, so 1 is the patient's left upper.
func (p Place) Quadrants() []int {
	var out []int
	for q, share := range p.QuadrantShares {
		if share >= occupiedShare {
			out = append(out, q+1)
		}
	}
	return out
}

// A Position is a Place in the terms that people read, with the JSON form of "akin regions".
type Position struct {
	Type            RegionType `json:"type"`
	Clock           int        `json:"clock"`
	Quadrants       []int      `json:"quadrants"`
	Circumferential bool       `json:"circumferential,omitempty"`
	Location        Location   `json:"location"`
	Size            float64    `json:"size"`
}

// Position describes a region of the given type at this place.
func (p Place) Position(t RegionType) Position {
	return Position{
		Type:            t.Canonical(),
		Clock:           p.Clock(),
		Quadrants:       p.Quadrants(),
		Circumferential: p.Circumferential(),
		Location:        p.Location,
		Size:            p.Size,
	}
}

// A Layout is a marking's landmark and the position of each region, in order.
type Layout struct {
	Frame
	Regions []Position `json:"regions"`
}

// Locate validates a marking drawn on an image of the given size, and says where
// its regions lie. It needs no pixels, and any resolution gives the same answer.
func Locate(m Marking, size image.Point) (Layout, error) {
	f, err := m.Frame(size)
	if err != nil {
		return Layout{}, err
	}
	out := Layout{Frame: f, Regions: make([]Position, len(m.Regions))}
	for i, r := range m.Regions {
		out.Regions[i] = f.Place(r).Position(r.Type)
	}
	return out, nil
}

// Place measures a valid region. The values are exact integrals over its
// outline, so their cost depends on the number of points and not of pixels.
func (f Frame) Place(r Region) Place {
	r = f.Normalise(r)
	// The os is now at the origin.
	var os Point
	var sum moments
	near := math.Inf(1)
	far := r.Polygon.farthest(os)
	coversOS := false
	for i, ring := range r.rings() {
		// The sign makes the outline add to the integrals and the holes take away, whichever way they were drawn.
		sign := math.Copysign(1, ring.signedArea())
		isHole := i > 0
		if isHole {
			sign = -sign
		}
		for e := range ring.edges() {
			sum.add(e, sign)
			near = min(near, e.distance(os))
		}
		if ring.Contains(os) {
			coversOS = !coversOS
		}
	}
	if coversOS {
		near = 0
	}
	start, span := angleRange(r.Polygon, min(osDisc, far/4))
	sectorArea := math.Pi * span * (far*far - near*near)
	p := Place{
		Location: Location{
			AngleRange:  span,
			RadiusRange: unit(far - near),
			Radius:      unit(sum.radius / sum.area),
			Extent:      unit(sum.area / sectorArea),
		},
		Start:         start,
		Concentration: unit(sum.direction.length() / sum.area),
		Elongation:    [2]float64{real(sum.square) / sum.inertia, imag(sum.square) / sum.inertia},
		Size:          sum.area / math.Pi,
	}
	// An even ring has no direction. Its angle would come from rounding errors alone, so it stays 0.
	if p.Concentration > 1e-9 {
		p.Location.Angle = turns(sum.direction)
	}
	for q, area := range sum.quadrants {
		p.QuadrantShares[q] = unit(area / sum.area)
	}
	return p
}
