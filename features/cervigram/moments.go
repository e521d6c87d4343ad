package cervigram

import "math"

// This file computes the exact integrals over a region from which its place follows.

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
