package cervigram

import (
	"cmp"
	"image"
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
	const tolerance = 1.5 // pixels, for a region with too many points
	tr := tracer{mask: mask, size: mask.Rect.Size()}
	tr.followed = make([]bool, tr.size.X*tr.size.Y)
	var regions []Region
	var holes []Polygon
	for y := range tr.size.Y {
		for x := range tr.size.X {
			// A ring starts at a top edge that no other has followed: that of a set pixel below one that is not set.
			pixel := image.Pt(x, y)
			if !tr.isSet(pixel) || tr.followed[y*tr.size.X+x] || tr.isSet(image.Pt(x, y-1)) {
				continue
			}
			ring := tr.follow(pixel)
			if ring.Area() <= minArea(tr.size) {
				continue
			}
			if len(regions)+len(holes) == maxTracedRings {
				return nil, invalid("the mask has more than %d patches and holes", maxTracedRings)
			}
			// With the patch on the right, an outline runs clockwise in the image and a hole anticlockwise.
			if ring.signedArea() > 0 {
				regions = append(regions, Region{Type: t, Polygon: ring})
			} else {
				holes = append(holes, ring)
			}
		}
	}
	slices.SortStableFunc(regions, func(a, b Region) int { return cmp.Compare(b.Polygon.Area(), a.Polygon.Area()) })
	for _, hole := range holes {
		addHole(regions, hole)
	}
	for i, r := range regions {
		if r.points() > MaxRegionPoints {
			regions[i] = r.Simplified(tolerance, tr.size)
		}
	}
	return regions, nil
}

// addHole gives a traced hole to the region that it belongs to. The regions must be sorted, largest first.
func addHole(regions []Region, hole Polygon) {
	// A ring ends where it began, at the top left of a pixel of its patch.
	// That patch has the smallest outline round the pixel.
	pixel := hole[len(hole)-1].plus(Point{0.5, 0.5})
	for i, r := range slices.Backward(regions) {
		if r.Polygon.Contains(pixel) {
			regions[i].Holes = append(r.Holes, hole)
			return
		}
	}
}

// A tracer follows the edges of the patches in a mask.
type tracer struct {
	mask *image.Gray
	size image.Point
	// followed says for each pixel whether its top edge is part of a ring already.
	followed []bool
}

// isSet reports whether a pixel lies within the mask and is not 0.
func (t tracer) isSet(p image.Point) bool {
	return p.In(image.Rectangle{Max: t.size}) && t.mask.Pix[p.Y*t.mask.Stride+p.X] != 0
}

// These are the headings of a walk along pixel edges, in clockwise order.
const (
	east = iota
	south
	west
	north
	headings
)

// follow walks along pixel edges with the patch on its right hand, starting
// eastwards along the top of a pixel, and returns the corners.
func (t tracer) follow(start image.Point) Polygon {
	steps := [headings]image.Point{east: {1, 0}, south: {0, 1}, west: {-1, 0}, north: {0, -1}}
	// aheadRight is the pixel ahead and to the right of a corner, for each heading.
	aheadRight := [headings]image.Point{east: {0, 0}, south: {-1, 0}, west: {-1, -1}, north: {0, -1}}
	var ring Polygon
	corner := start
	heading := east
	for {
		if heading == east {
			t.followed[corner.Y*t.size.X+corner.X] = true
		}
		corner = corner.Add(steps[heading])

		right := (heading + 1) % headings
		left := (heading + headings - 1) % headings
		next := heading
		switch {
		case !t.isSet(corner.Add(aheadRight[heading])):
			// The patch ends here.
			next = right
		case t.isSet(corner.Add(aheadRight[left])):
			// The pixel ahead and to the left is set too, so the patch blocks the way.
			next = left
		}
		if next != heading {
			ring = append(ring, Point{float64(corner.X), float64(corner.Y)})
		}
		heading = next
		if corner == start && heading == east {
			return ring
		}
	}
}
