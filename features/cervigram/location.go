package cervigram

import (
	"cmp"
	"image"
	"math"
	"slices"
)

const (
	// occupiedShare is the part of a region that a quadrant must hold to be listed.
	occupiedShare = 0.05
	// osDisc is the radius round the os within which angles are ignored: there, a
	// slip of the pen sweeps through every hour.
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
func (p Place) Clock() int { return (int(math.Round(12*p.Location.Angle))+11)%12 + 1 }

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
	return Position{t.Canonical(), p.Clock(), p.Quadrants(), p.Circumferential(), p.Location, p.Size}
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
	var sum moments
	near, far, coversOS := math.Inf(1), r.Polygon.farthest(Point{}), false
	for i, ring := range r.rings() {
		sign := math.Copysign(1, ring.signedArea())
		if i > 0 {
			sign = -sign
		}
		for e := range ring.edges() {
			sum.add(e, sign)
			near = min(near, e.distance(Point{}))
		}
		coversOS = coversOS != ring.Contains(Point{})
	}
	if coversOS {
		near = 0
	}
	start, span := angleRange(r.Polygon, min(osDisc, far/4))
	p := Place{
		Location: Location{
			AngleRange:  span,
			RadiusRange: unit(far - near),
			Radius:      unit(sum.radius / sum.area),
			Extent:      unit(sum.area / (math.Pi * span * (far*far - near*near))),
		},
		Start:         start,
		Concentration: unit(sum.direction.length() / sum.area),
		Elongation:    [2]float64{real(sum.square) / sum.inertia, imag(sum.square) / sum.inertia},
		Size:          sum.area / math.Pi,
	}
	if p.Concentration > 1e-9 { // or the angle would be that of rounding errors
		p.Location.Angle = turns(sum.direction)
	}
	for q, area := range sum.quadrants {
		p.QuadrantShares[q] = unit(area / sum.area)
	}
	return p
}

// moments are integrals over a normalised region.
type moments struct {
	area, radius float64
	direction    Point      // of the unit vector from the os
	inertia      float64    // of the squared radius
	square       complex128 // of (x + iy)²
	quadrants    [4]float64
}

// add adds the integrals over the signed triangle between the os and an edge.
// If f grows as the kth power of the radius, its integral over that triangle is
// h/(k+2) times its integral along the edge, h being the triangle's height.
func (m *moments) add(e edge, sign float64) {
	length := e.length()
	along := e.b.minus(e.a).times(1 / length)
	h := e.a.cross(along)
	if length == 0 || math.Abs(h) < 1e-12 {
		return
	}
	sa, sb := e.a.dot(along), e.b.dot(along)
	ra, rb := e.a.length(), e.b.length()
	inverseRadius := math.Asinh(sb/math.Abs(h)) - math.Asinh(sa/math.Abs(h))
	foot := e.a.minus(along.times(sa))
	area := sign * h * length / 2

	m.area += area
	m.radius += sign * h / 6 * (sb*rb - sa*ra + h*h*inverseRadius)
	m.direction = m.direction.plus(foot.times(inverseRadius).plus(along.times(rb - ra)).times(sign * h / 2))
	a, b := complex(e.a.X, e.a.Y), complex(e.b.X, e.b.Y)
	m.inertia += area / 6 * (ra*ra + e.a.dot(e.b) + rb*rb)
	m.square += complex(area/6, 0) * (a*a + a*b + b*b)

	cutX, cutY := zeroBetween(e.a.X, e.b.X), zeroBetween(e.a.Y, e.b.Y)
	from := 0.0
	for _, to := range [3]float64{min(cutX, cutY), max(cutX, cutY), 1} {
		m.quadrants[quadrantOf(e.a.toward(e.b, (from+to)/2))] += area * (to - from)
		from = to
	}
}

// zeroBetween returns how far along from a to b the sign changes, or 1 if it does not.
func zeroBetween(a, b float64) float64 {
	if a*b < 0 {
		return a / (a - b)
	}
	return 1
}

// quadrantOf counts from 0.
func quadrantOf(p Point) int {
	switch {
	case p.Y >= 0 && p.X >= 0:
		return 0
	case p.Y >= 0:
		return 1
	case p.X < 0:
		return 2
	}
	return 3
}

// angleRange returns the shortest arc that holds all of a normalised outline
// outside a disc at the os. Holes cannot matter: a ray that meets the region
// also meets its outline, farther out.
func angleRange(outline Polygon, disc float64) (start, span float64) {
	type arc struct{ from, to float64 }
	arcs := make([]arc, 0, len(outline)+2)
	cover := func(a, b Point) {
		if a.cross(b) < 0 {
			a, b = b, a
		}
		from := turns(a)
		arcs = append(arcs, arc{from, from + wrap(turns(b)-from)})
	}
	for e := range outline.edges() {
		if e.distance(Point{}) >= disc {
			cover(e.a, e.b)
			continue
		}
		d := e.b.minus(e.a)
		middle := -e.a.dot(d) / d.dot(d)
		nearest := e.a.toward(e.b, middle)
		half := math.Sqrt(max(0, disc*disc-nearest.dot(nearest)) / d.dot(d))
		if middle-half > 0 {
			cover(e.a, e.a.toward(e.b, middle-half))
		}
		if middle+half < 1 {
			cover(e.a.toward(e.b, middle+half), e.b)
		}
	}
	slices.SortFunc(arcs, func(a, b arc) int { return cmp.Compare(a.from, b.from) })
	reached, gap := -1.0, 1e-8
	for _, a := range arcs {
		reached = max(reached, a.to-1)
	}
	span = 1
	for _, a := range arcs {
		if a.from-reached > gap {
			gap = a.from - reached
			start, span = a.from, max(1-gap, 1e-9)
		}
		reached = max(reached, a.to)
	}
	return start, span
}
