package cervigram

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// This file finds the outlines that cross themselves or their holes.

// checkSimple reports an error unless a ring of finite points goes round once without crossing itself.
func checkSimple(ring Polygon) error {
	if err := checkCrossings([]Polygon{ring}); err != nil {
		return err
	}
	if !(Region{Polygon: ring}).fillsItsArea() {
		return fmt.Errorf("%w at one of its points, or goes round twice", errCrossing)
	}
	return nil
}

var errCrossing = errors.New("crosses itself")

var errIntricate = fmt.Errorf("is too intricate: more than %d edges meet one row", maxRowEdges)

// checkCrossings looks for two edges that pass through each other.
func checkCrossings(rings []Polygon) error {
	// The edges are taken from the top down. open holds the earlier ones that reach as far down as the present one.
	var open []edge
	for _, e := range newSweep(rings).waiting {
		open = slices.DeleteFunc(open, func(f edge) bool { return f.b.Y < e.a.Y })
		horizontal := e.a.Y == e.b.Y
		if !horizontal && len(open) >= maxRowEdges {
			return errIntricate
		}
		for _, f := range open {
			if e.separates(f) && f.separates(e) {
				return fmt.Errorf("%w at %v", errCrossing, e.intersection(f))
			}
		}
		open = append(open, e)
	}
	return nil
}

// intersection returns the point at which two edges that are not parallel meet.
func (e edge) intersection(f edge) Point {
	alongF := f.b.minus(f.a)
	t := f.a.minus(e.a).cross(alongF) / e.b.minus(e.a).cross(alongF)
	return e.a.toward(e.b, t)
}

// separates reports whether the ends of f lie on opposite sides of e's line, by
// more than the rounding that scaling a marking brings.
func (e edge) separates(f edge) bool {
	const tolerance = 1e-7 // pixels
	d := e.b.minus(e.a)
	// These are the signed distances of f's ends from the line, times the length of e.
	u := d.cross(f.a.minus(e.a))
	v := d.cross(f.b.minus(e.a))
	oppositeSides := u*v < 0
	return oppositeSides && min(u*u, v*v) > tolerance*tolerance*d.dot(d)
}

// fillsItsArea finds the faults that show no crossing edges: a figure of eight
// through a vertex, and a hole outside the outline or in another hole. In each,
// the area that the even-odd rule fills is not the one that Area adds up.
func (r Region) fillsItsArea() bool {
	rings := r.rings()
	var ys []float64
	for _, p := range slices.Concat(rings...) {
		ys = append(ys, p.Y)
	}
	slices.Sort(ys)
	ys = slices.Compact(ys)
	// Between two neighbouring heights of points, the filled parts are trapezoids. The area of each is its width
	// halfway down, times its height.
	s := newSweep(rings)
	filled := 0.0
	for i := 1; i < len(ys); i++ {
		xs := s.crossings((ys[i-1] + ys[i]) / 2)
		height := ys[i] - ys[i-1]
		for j := 0; j+1 < len(xs); j += 2 {
			filled += (xs[j+1] - xs[j]) * height
		}
	}
	const tolerance = 1e-7
	return math.Abs(filled-r.Area()) <= tolerance*(1+filled)
}
