package cervigram

import (
	"cmp"
	"image"
	"math"
	"slices"
)

// maxTracedRings bounds the work that a mask of noise can cause.
const maxTracedRings = 4096

// Trace outlines the pixels of a mask that are not 0. It returns one region for
// each patch, largest first, with its holes, in pixels from the mask's corner.
// Pixels that meet only at a corner belong to different patches.
//
// Outlines follow the pixels' edges, so Mask gives the same pixels back, with two
// exceptions: specks too small for Validate are dropped, and a region past
// MaxRegionPoints is simplified. The result may still have more than MaxRegions.
func Trace(mask *image.Gray, t RegionType) ([]Region, error) {
	tr := tracer{mask: mask, size: mask.Rect.Size()}
	tr.seen = make([]bool, tr.size.X*tr.size.Y)
	var regions []Region
	var holes []Polygon
	for y := range tr.size.Y {
		for x := range tr.size.X {
			if p := image.Pt(x, y); !tr.set(p) || tr.seen[y*tr.size.X+x] || tr.set(image.Pt(x, y-1)) {
				continue
			}
			switch ring := tr.follow(image.Pt(x, y)); {
			case ring.Area() <= minArea(tr.size):
			case len(regions)+len(holes) == maxTracedRings:
				return nil, invalid("the mask has more than %d patches and holes", maxTracedRings)
			case ring.signedArea() > 0:
				regions = append(regions, Region{Type: t, Polygon: ring})
			default:
				holes = append(holes, ring)
			}
		}
	}
	slices.SortStableFunc(regions, func(a, b Region) int { return cmp.Compare(b.Polygon.Area(), a.Polygon.Area()) })
	for _, hole := range holes {
		// A ring ends where it began, at the top left of a pixel of its patch; the
		// patch is the smallest outline round that pixel.
		pixel := hole[len(hole)-1].plus(Point{0.5, 0.5})
		for i, r := range slices.Backward(regions) {
			if r.Polygon.Contains(pixel) {
				regions[i].Holes = append(r.Holes, hole)
				break
			}
		}
	}
	for i, r := range regions {
		if r.points() > MaxRegionPoints {
			regions[i] = r.Simplified(1.5, tr.size)
		}
	}
	return regions, nil
}

type tracer struct {
	mask *image.Gray
	size image.Point
	seen []bool // whether each pixel's top edge has been followed
}

func (t tracer) set(p image.Point) bool {
	return p.In(image.Rectangle{Max: t.size}) && t.mask.Pix[p.Y*t.mask.Stride+p.X] != 0
}

// follow walks along pixel edges with the patch on its right hand, starting
// eastwards along the top of a pixel, and returns the corners.
func (t tracer) follow(start image.Point) Polygon {
	steps := [4]image.Point{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}
	// aheadRight is the pixel ahead and to the right of a corner, for each heading.
	aheadRight := [4]image.Point{{0, 0}, {-1, 0}, {-1, -1}, {0, -1}}
	var ring Polygon
	for at, heading := start, 0; ; {
		if heading == 0 {
			t.seen[at.Y*t.size.X+at.X] = true
		}
		at = at.Add(steps[heading])
		next := heading
		if left := (heading + 3) % 4; !t.set(at.Add(aheadRight[heading])) {
			next = (heading + 1) % 4
		} else if t.set(at.Add(aheadRight[left])) {
			next = left
		}
		if next != heading {
			ring = append(ring, Point{float64(at.X), float64(at.Y)})
		}
		if heading = next; at == start && heading == 0 {
			return ring
		}
	}
}

// Simplified returns the region with fewer points, none of the old ones more
// than tolerance from the new outline (Douglas and Peucker's method). It keeps
// closer where that would make the region invalid in an image of the given size,
// and returns it unchanged if that does not help.
func (r Region) Simplified(tolerance float64, size image.Point) Region {
	for range 4 {
		out := Region{Type: r.Type, Polygon: r.Polygon.simplified(tolerance)}
		for _, hole := range r.Holes {
			if simple := hole.simplified(tolerance); simple.Area() > minArea(size) {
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

func (g Polygon) simplified(tolerance float64) Polygon {
	var out Polygon
	var keep func(from, to int)
	keep = func(from, to int) {
		chord, worst, at := edge{g[from], g[to%len(g)]}, tolerance, from
		for i := from + 1; i < to; i++ {
			if d := chord.distance(g[i]); d > worst {
				worst, at = d, i
			}
		}
		if at == from {
			out = append(out, g[from])
			return
		}
		keep(from, at)
		keep(at, to)
	}
	if len(g) > 0 {
		keep(0, len(g))
	}
	return out
}
