package cervigram

import (
	"image"
	"math"
)

// Simplified returns the region with fewer points, none of the old ones more
// than tolerance from the new outline (Douglas and Peucker's method). If that would make
// the region invalid in an image of the given size, it tries smaller tolerances. If those
// do not help, it returns the region unchanged.
func (r Region) Simplified(tolerance float64, size image.Point) Region {
	const attempts = 4
	for range attempts {
		out := Region{Type: r.Type, Polygon: r.Polygon.simplified(tolerance)}
		for _, hole := range r.Holes {
			// A hole that would shrink to nothing keeps its points.
			simple := hole.simplified(tolerance)
			if simple.Area() > minArea(size) {
				hole = simple
			}
			out.Holes = append(out.Holes, hole)
		}
		if out.check(size) == nil {
			return out
		}
		tolerance /= math.Sqrt2
	}
	return r
}

// simplified applies Douglas and Peucker's method to one ring.
func (g Polygon) simplified(tolerance float64) Polygon {
	var out Polygon
	// simplify appends the points that are kept from g[from] up to, but not including, g[to].
	var simplify func(from, to int)
	simplify = func(from, to int) {
		chord := edge{g[from], g[to%len(g)]}
		farthest := from
		greatest := tolerance
		for i := from + 1; i < to; i++ {
			d := chord.distance(g[i])
			if d > greatest {
				greatest = d
				farthest = i
			}
		}
		if farthest == from {
			// Every point between is near enough to the chord.
			out = append(out, g[from])
			return
		}
		simplify(from, farthest)
		simplify(farthest, to)
	}
	if len(g) > 0 {
		simplify(0, len(g))
	}
	return out
}
