package dicomio

import (
	"cmp"
	"image"
	"math"
	"slices"
	"strings"

	"github.com/suyashkumar/dicom/pkg/tag"
)

// A span is the columns of a row from first up to, but not including, end. They are counted from 0.
type span struct{ first, end int }

// A shape returns the columns that one part of a shutter hides in a row of the full-sized image, counted from 0.
// The spans may overlap, and may reach beyond the image.
type shape func(y int) []span

// A shutter hides what lies outside the exposed field (PS3.3 C.7.6.11 and C.7.6.15).
type shutter struct {
	shapes []shape
	// full is the size of the image, and decoded that of its raster, which may be smaller.
	full, decoded image.Point
}

// shutter returns the display shutter of a frame, or nil if none hides any of it.
// A shutter that leaves next to nothing was meant for other pixels, and is ignored.
func (o *Object) shutter(r *raster, frame int) *shutter {
	const leastVisibleShare = 0.02
	ds := o.forFrame(frame, tag.FrameDisplayShutterSequence)
	names := ds.Texts(tag.ShutterShape)
	if len(names) == 0 {
		return nil
	}
	s := &shutter{
		full:    image.Pt(o.intOr(tag.Columns, 0), o.intOr(tag.Rows, 0)),
		decoded: image.Pt(r.width, r.height),
	}
	for name, read := range shapeReaders {
		isNamed := slices.ContainsFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
		if !isNamed {
			continue
		}
		if hides := read(ds, s.full); hides != nil {
			s.shapes = append(s.shapes, hides)
		}
	}
	if len(s.shapes) == 0 {
		return nil
	}

	visible := 0
	for y := range r.height {
		for _, open := range s.visible(y) {
			visible += open.end - open.first
		}
	}
	all := r.width * r.height
	if visible == all || float64(visible) < leastVisibleShare*float64(all) {
		return nil
	}
	return s
}

// visible returns the columns of a row of the raster that no shape hides, from left to right.
func (s *shutter) visible(y int) (open []span) {
	middleRow := (2*y + 1) * s.full.Y / (2 * s.decoded.Y)
	var hidden []span
	for _, hides := range s.shapes {
		hidden = append(hidden, hides(middleRow)...)
	}
	slices.SortFunc(hidden, func(a, b span) int { return cmp.Compare(a.first, b.first) })

	decodedColumn := func(x int) int { return (x*s.decoded.X + s.full.X/2) / s.full.X }
	next := 0
	openUpTo := func(end int) {
		end = min(end, s.full.X)
		if next < end {
			open = append(open, span{first: decodedColumn(next), end: decodedColumn(end)})
		}
	}
	for _, h := range hidden {
		openUpTo(h.first)
		next = max(next, h.end)
	}
	openUpTo(s.full.X)
	return open
}

// isHidden reports whether a pixel of the raster is outside all of its row's visible spans.
func isHidden(visible []span, x int) bool {
	return !slices.ContainsFunc(visible, func(open span) bool { return x >= open.first && x < open.end })
}

// blacken wraps a function that adds the levels of a row to sums, so that it adds nothing for the hidden pixels.
func (s *shutter) blacken(add func(y int, sums []uint16)) func(y int, sums []uint16) {
	withRow := make([]uint16, s.decoded.X)
	return func(y int, sums []uint16) {
		copy(withRow, sums)
		add(y, withRow)
		for _, open := range s.visible(y) {
			copy(sums[open.first:open.end], withRow[open.first:])
		}
	}
}

// shapeReaders has a reader for each value of Shutter Shape. It returns nil if the shape is damaged.
// DICOM counts a shutter's rows and columns from 1, and its edge is visible.
var shapeReaders = map[string]func(ds Dataset, size image.Point) shape{
	"RECTANGULAR": readRectangle,
	"CIRCULAR":    readCircle,
	"POLYGONAL":   readPolygon,
	"BITMAP":      readBitmap,
}

// outside returns the columns of a row that are not in some spans, which are in order.
func outside(width int, inside ...span) []span {
	var hidden []span
	next := 0
	for _, in := range inside {
		if next < in.first {
			hidden = append(hidden, span{first: next, end: in.first})
		}
		next = max(next, in.end)
	}
	return append(hidden, span{first: next, end: width})
}

// between returns the whole columns from one position to another, both included.
func between(left, right float64) span {
	const beyondAnyImage = 1 << 20
	first := min(max(math.Ceil(left), 0), beyondAnyImage)
	end := min(max(math.Floor(right)+1, 0), beyondAnyImage)
	return span{first: int(first), end: int(end)}
}

func readRectangle(ds Dataset, size image.Point) shape {
	left := ds.floatOr(tag.ShutterLeftVerticalEdge, 1) - 1
	right := ds.floatOr(tag.ShutterRightVerticalEdge, float64(size.X)) - 1
	top := ds.floatOr(tag.ShutterUpperHorizontalEdge, 1) - 1
	bottom := ds.floatOr(tag.ShutterLowerHorizontalEdge, float64(size.Y)) - 1
	hasArea := left < right && top < bottom
	// Many devices write a shutter round the whole image, which should cost nothing.
	hidesNothing := left <= 0 && top <= 0 && right >= float64(size.X-1) && bottom >= float64(size.Y-1)
	if !hasArea || hidesNothing {
		return nil
	}
	wholeRow := outside(size.X)
	sides := outside(size.X, between(left, right))
	return func(y int) []span {
		if float64(y) < top || float64(y) > bottom {
			return wholeRow
		}
		return sides
	}
}

func readCircle(ds Dataset, size image.Point) shape {
	centre := readPoints(ds, tag.CenterOfCircularShutter)
	radius := ds.intOr(tag.RadiusOfCircularShutter, 0)
	if len(centre) != 1 || radius <= 0 {
		return nil
	}
	return func(y int) []span {
		fromCentre := float64(y) - centre[0].y
		squaredHalfWidth := float64(radius)*float64(radius) - fromCentre*fromCentre
		if squaredHalfWidth < 0 {
			return outside(size.X)
		}
		halfWidth := math.Sqrt(squaredHalfWidth)
		return outside(size.X, between(centre[0].x-halfWidth, centre[0].x+halfWidth))
	}
}

func readPolygon(ds Dataset, size image.Point) shape {
	// Each row costs a look at every vertex.
	const maxVertices = 1024
	vertices := readPoints(ds, tag.VerticesOfThePolygonalShutter)
	if len(vertices) < 3 || len(vertices) > maxVertices {
		return nil
	}
	lowest := slices.MaxFunc(vertices, func(a, b point) int { return cmp.Compare(a.y, b.y) }).y
	return func(y int) []span {
		row := float64(y)
		var crossings []float64
		from := vertices[len(vertices)-1]
		for _, to := range vertices {
			// A side has its upper end and not its lower one, so that a vertex counts once. The lowest row is visible too.
			crosses := (from.y <= row) != (to.y <= row)
			if row == lowest {
				crosses = (from.y < row) != (to.y < row)
			}
			if crosses {
				crossings = append(crossings, from.x+(to.x-from.x)*(row-from.y)/(to.y-from.y))
			}
			from = to
		}
		slices.Sort(crossings)
		var inside []span
		for pair := range slices.Chunk(crossings, 2) {
			inside = append(inside, between(pair[0], pair[1]))
		}
		return outside(size.X, inside...)
	}
}

// A point is a position in the image, counted from 0.
type point struct{ x, y float64 }

// readPoints reads pairs of a row and a column.
func readPoints(ds Dataset, t tag.Tag) (points []point) {
	values := ds.Ints(t)
	for ; len(values) >= 2; values = values[2:] {
		points = append(points, point{x: float64(values[1] - 1), y: float64(values[0] - 1)})
	}
	return points
}

// These are the elements of an overlay's group (PS3.3 C.9.2).
const (
	overlayRows    = 0x0010
	overlayColumns = 0x0011
	overlayData    = 0x3000
)

// readBitmap reads an overlay whose set bits hide their pixels. It has the size of the image.
func readBitmap(ds Dataset, size image.Point) shape {
	group := uint16(ds.intOr(tag.ShutterOverlayGroup, 0))
	element := func(number uint16) tag.Tag { return tag.Tag{Group: group, Element: number} }
	overlaySize := image.Pt(ds.intOr(element(overlayColumns), size.X), ds.intOr(element(overlayRows), size.Y))
	bits := ds.Bytes(element(overlayData))
	if overlaySize != size || 8*len(bits) < size.X*size.Y {
		return nil
	}
	return func(y int) (hidden []span) {
		for x := range size.X {
			if cellAt(bits, y*size.X+x, 1) == 0 {
				continue
			}
			last := len(hidden) - 1
			if last >= 0 && hidden[last].end == x {
				hidden[last].end++
			} else {
				hidden = append(hidden, span{first: x, end: x + 1})
			}
		}
		return hidden
	}
}
