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

// moments are integrals over a normalised region.
type moments struct {
	area      float64
	radius    float64    // of the distance from the os
	direction Point      // of the unit vector from the os
	inertia   float64    // of the squared radius
	square    complex128 // of (x + iy)²
	quadrants [4]float64 // the area in each
}

// add adds the integrals over the signed triangle between the os and an edge.
//
// If f grows as the kth power of the radius, its integral over that triangle is
// h/(k+2) times its integral along the edge, h being the triangle's height.
func (m *moments) add(e edge, sign float64) {
	length := e.length()
	along := e.b.minus(e.a).times(1 / length)
	h := e.a.cross(along)
	if length == 0 || math.Abs(h) < 1e-12 {
		return
	}
	// The foot is the point of the edge's line that is nearest to the os. The edge's ends lie sa and sb along that
	// line from the foot, and ra and rb from the os.
	sa, sb := e.a.dot(along), e.b.dot(along)
	ra, rb := e.a.length(), e.b.length()
	foot := e.a.minus(along.times(sa))

	// These are the integrals along the edge of 1/radius and of the unit vector from the os.
	inverseRadius := math.Asinh(sb/math.Abs(h)) - math.Asinh(sa/math.Abs(h))
	unitVector := foot.times(inverseRadius).plus(along.times(rb - ra))

	area := sign * h * length / 2
	m.area += area
	m.radius += sign * h / 6 * (sb*rb - sa*ra + h*h*inverseRadius)
	m.direction = m.direction.plus(unitVector.times(sign * h / 2))
	m.inertia += area / 6 * (ra*ra + e.a.dot(e.b) + rb*rb)
	a, b := complex(e.a.X, e.a.Y), complex(e.b.X, e.b.Y)
	m.square += complex(area/6, 0) * (a*a + a*b + b*b)

	// The two axes cut the edge into at most three pieces. Each piece's part of the triangle lies in one quadrant.
	cutX := zeroBetween(e.a.X, e.b.X)
	cutY := zeroBetween(e.a.Y, e.b.Y)
	from := 0.0
	for _, to := range [3]float64{min(cutX, cutY), max(cutX, cutY), 1} {
		middle := e.a.toward(e.b, (from+to)/2)
		m.quadrants[quadrantOf(middle)] += area * (to - from)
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

// quadrantOf returns the quadrant of a normalised point, counted from 0, clockwise from 12 o'clock.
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

// An arc runs clockwise between two angles, in turns. One that passes 12 o'clock ends above 1.
type arc struct{ from, to float64 }

// arcBetween returns the shorter arc between the directions of two normalised points.
func arcBetween(a, b Point) arc {
	if a.cross(b) < 0 {
		a, b = b, a
	}
	from := turns(a)
	return arc{from: from, to: from + wrap(turns(b)-from)}
}

// arcsOutside returns the arc of each edge of a normalised outline, leaving out what lies within a disc at the os.
func arcsOutside(outline Polygon, disc float64) []arc {
	arcs := make([]arc, 0, len(outline)+2)
	for e := range outline.edges() {
		if e.distance(Point{}) >= disc {
			arcs = append(arcs, arcBetween(e.a, e.b))
			continue
		}
		// The edge's line crosses the disc in a chord. Its middle, half length and ends are shares of the edge.
		d := e.b.minus(e.a)
		squaredLength := d.Y*d.Y + d.X*d.X
		middle := -e.a.dot(d) / squaredLength
		nearest := e.a.toward(e.b, middle)
		half := math.Sqrt(max(0, disc*disc-nearest.dot(nearest)) / squaredLength)
		enters, leaves := middle-half, middle+half
		if enters > 0 {
			arcs = append(arcs, arcBetween(e.a, e.a.toward(e.b, enters)))
		}
		if leaves < 1 {
			arcs = append(arcs, arcBetween(e.a.toward(e.b, leaves), e.b))
		}
	}
	return arcs
}

// angleRange returns the shortest arc that holds all of a normalised outline
// outside a disc at the os: the whole circle less the widest gap. Holes cannot
// matter: a ray that meets the region also meets its outline, farther out.
func angleRange(outline Polygon, disc float64) (start, span float64) {
	const (
		// A gap no wider than this is a rounding error.
		leastGap  = 1e-8
		leastSpan = 1e-9
	)
	arcs := arcsOutside(outline, disc)
	slices.SortFunc(arcs, func(a, b arc) int { return cmp.Compare(a.from, b.from) })

	// reached is how far the arcs so far cover the circle. It starts where the last of them ends, one turn earlier.
	reached := -1.0
	for _, a := range arcs {
		reached = max(reached, a.to-1)
	}
	widestGap := leastGap
	span = 1
	for _, a := range arcs {
		gap := a.from - reached
		if gap > widestGap {
			widestGap = gap
			start = a.from
			span = max(1-gap, leastSpan)
		}
		reached = max(reached, a.to)
	}
	return start, span
}
