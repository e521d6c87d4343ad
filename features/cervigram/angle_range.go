package cervigram

import (
	"cmp"
	"math"
	"slices"
)

// This file finds the part of the clock face that a region spans.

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
