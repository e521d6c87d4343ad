package cervigram

import (
	"cmp"
	"errors"
	"math"
	"slices"
)

// A hand that draws round a lesion seldom stops exactly where it began. If it goes on past the start, the outline
// crosses itself, although there is no doubt what it means. Such an outline falls into one large loop and some scraps.

const (
	// maxScrapShare is the most area that closing an outline may leave out, as a share of the loop that it keeps.
	// An outline that would lose more, such as a figure of eight, has no one meaning.
	maxScrapShare = 0.1
	// scrapGridCells is the number of cells along each side of the grid on which that area is measured.
	scrapGridCells = 64
)

// WithLoopsClosed returns a copy in which each outline that overshoots its start, or has a small kink, is cut back to
// its one large loop. Every other outline stays as it is, so [Marking.Validate] still refuses what is faulty.
func (m Marking) WithLoopsClosed() Marking {
	m = m.Mapped(func(p Point) Point { return p })
	if m.points() > MaxMarkingPoints {
		return m
	}
	m.Cervix = m.Cervix.closed()
	for i := range m.Regions {
		region := &m.Regions[i]
		region.Polygon = region.Polygon.closed()
		for h, hole := range region.Holes {
			region.Holes[h] = hole.closed()
		}
	}
	return m
}

// closed returns the largest loop of an outline that crosses itself, if that is nearly all of it, or else the outline.
func (g Polygon) closed() Polygon {
	isFaulty := func(p Point) bool { return !finite(p.X) || !finite(p.Y) }
	if len(g) > MaxRegionPoints || slices.ContainsFunc(g, isFaulty) {
		return g
	}
	if !errors.Is(checkSimple(g), errCrossing) {
		return g
	}
	largest := slices.MaxFunc(g.simpleLoops(), func(a, b Polygon) int { return cmp.Compare(a.Area(), b.Area()) })
	if checkSimple(largest) != nil || g.areaOutside(largest) > maxScrapShare*largest.Area() {
		return g
	}
	return largest
}

// simpleLoops splits an outline into loops that do not cross themselves. It follows the outline as the pen did, and
// cuts off a loop wherever the pen meets its own path.
func (g Polygon) simpleLoops() []Polygon {
	var loops []Polygon
	path := Polygon{g[0]}
	for e := range g.edges() {
		for {
			index, meeting, meets := firstMeeting(path, e.b)
			if !meets {
				break
			}
			loops = append(loops, slices.Compact(slices.Concat(Polygon{meeting}, path[index+1:])))
			path = slices.Compact(append(path[:index+1], meeting))
		}
		path = slices.Compact(append(path, e.b))
	}
	return append(loops, path)
}

// firstMeeting tells where a pen that goes on from the end of a path to a point first touches or crosses the path.
// The index is that of the point at which the edge that it meets starts.
func firstMeeting(path Polygon, to Point) (index int, meeting Point, meets bool) {
	stroke := edge{a: path[len(path)-1], b: to}
	nearest := math.Inf(1)
	// The last edge is left out, since the stroke starts at its end.
	for i := range len(path) - 2 {
		at, found := stroke.meeting(edge{a: path[i], b: path[i+1]})
		if found && stroke.a.Distance(at) < nearest {
			nearest = stroke.a.Distance(at)
			index = i
			meeting = at
			meets = true
		}
	}
	return index, meeting, meets
}

// meeting returns the point at which two edges that are not parallel touch or cross.
func (e edge) meeting(f edge) (at Point, meets bool) {
	const tolerance = 1e-7 // pixels
	parallel := e.b.minus(e.a).cross(f.b.minus(f.a)) == 0
	if parallel {
		return Point{}, false
	}
	at = e.intersection(f)
	return at, e.distance(at) < tolerance && f.distance(at) < tolerance
}

// areaOutside estimates the area that an outline encloses and a loop does not.
func (g Polygon) areaOutside(loop Polygon) float64 {
	// No two points of the outline are farther apart than this.
	extent := 2 * g.farthest(g[0])
	step := extent / scrapGridCells
	outside := 0
	for _, p := range (Region{Polygon: g}).samples(step) {
		if !loop.Contains(p) {
			outside++
		}
	}
	return float64(outside) * step * step
}
