package cervigram

import (
	"cmp"
	"image"
	"iter"
	"math"
	"slices"
)

// A sweep moves a horizontal line down through a set of rings, and keeps track of the edges that it meets.
// It holds every edge with the end a above the end b.
type sweep struct {
	// waiting holds the edges that the line has not reached yet, sorted by their top ends.
	waiting []edge
	// active holds the edges that the line meets.
	active []edge
	// xs is the memory for the result of crossings.
	xs []float64
}

func newSweep(rings []Polygon) *sweep {
	var s sweep
	for _, ring := range rings {
		for e := range ring.edges() {
			if e.a.Y > e.b.Y {
				e.a, e.b = e.b, e.a
			}
			s.waiting = append(s.waiting, e)
		}
	}
	slices.SortFunc(s.waiting, func(e, f edge) int { return cmp.Compare(e.a.Y, f.a.Y) })
	return &s
}

// crossings moves the line down to y and returns where it meets the rings, from
// the left. The inside lies between the first and second, the third and fourth,
// and so on. The slice is good until the next call.
func (s *sweep) crossings(y float64) []float64 {
	for len(s.waiting) > 0 && s.waiting[0].a.Y <= y {
		s.active = append(s.active, s.waiting[0])
		s.waiting = s.waiting[1:]
	}
	s.active = slices.DeleteFunc(s.active, func(e edge) bool { return e.b.Y <= y })
	s.xs = s.xs[:0]
	for _, e := range s.active {
		s.xs = append(s.xs, e.xAt(y))
	}
	slices.Sort(s.xs)
	return s.xs
}

// Pixels yields, row by row, the pixels whose centres lie in the region. They
// are not clipped to any image, so validate an outline from outside first.
func (r Region) Pixels() iter.Seq[image.Point] {
	// pixelFrom returns the first pixel whose centre is at or beyond a coordinate.
	pixelFrom := func(v float64) int { return int(math.Ceil(v - 0.5)) }
	return func(yield func(image.Point) bool) {
		s := newSweep(r.rings())
		if len(s.waiting) == 0 {
			return
		}
		top := pixelFrom(s.waiting[0].a.Y)
		for y := top; len(s.waiting)+len(s.active) > 0; y++ {
			xs := s.crossings(float64(y) + 0.5)
			for i := 0; i+1 < len(xs); i += 2 {
				first, end := pixelFrom(xs[i]), pixelFrom(xs[i+1])
				for x := first; x < end; x++ {
					if !yield(image.Pt(x, y)) {
						return
					}
				}
			}
		}
	}
}

// samples returns the centres of the cells of a square grid that lie in the
// region, or its first point if it is too thin to hold any.
func (r Region) samples(step float64) []Point {
	var out []Point
	inCells := r.Mapped(func(p Point) Point { return p.times(1 / step) })
	for cell := range inCells.Pixels() {
		centre := Point{float64(cell.X) + 0.5, float64(cell.Y) + 0.5}
		out = append(out, centre.times(step))
	}
	if len(out) == 0 {
		return r.Polygon[:1]
	}
	return out
}

// Mask returns an image of the given size that is 255 inside valid regions and 0
// elsewhere. Trace is its inverse.
func Mask(size image.Point, regions ...Region) *image.Gray {
	mask := image.NewGray(image.Rectangle{Max: size})
	for _, r := range regions {
		for p := range r.Pixels() {
			if p.In(mask.Rect) {
				mask.Pix[mask.PixOffset(p.X, p.Y)] = 255
			}
		}
	}
	return mask
}
