package cervigram

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"
	"math"
	"strconv"
)

// A Point is a place in an image. Its JSON form is [x, y].
type Point struct{ X, Y float64 }

// MarshalJSON writes [x, y].
func (p Point) MarshalJSON() ([]byte, error) { return json.Marshal([2]float64{p.X, p.Y}) }

// UnmarshalJSON reads exactly two numbers.
func (p *Point) UnmarshalJSON(data []byte) error {
	// The decoder has checked the syntax. To start another for each point would take several times as long as this.
	inside, opens := bytes.CutPrefix(bytes.TrimSpace(data), []byte("["))
	inside, closes := bytes.CutSuffix(inside, []byte("]"))
	first, second, _ := bytes.Cut(inside, []byte(","))
	x, errX := strconv.ParseFloat(string(bytes.TrimSpace(first)), 64)
	y, errY := strconv.ParseFloat(string(bytes.TrimSpace(second)), 64)
	isPair := opens && closes && errX == nil && errY == nil
	if !isPair {
		return fmt.Errorf("a point must be two numbers, [x, y], not %.40s", data)
	}
	*p = Point{x, y}
	return nil
}

func (p Point) String() string { return fmt.Sprintf("(%.6g, %.6g)", p.X, p.Y) }

// Distance returns how far p is from q.
func (p Point) Distance(q Point) float64 { return p.minus(q).length() }

func (p Point) plus(q Point) Point    { return Point{p.X + q.X, p.Y + q.Y} }
func (p Point) minus(q Point) Point   { return Point{p.X - q.X, p.Y - q.Y} }
func (p Point) times(k float64) Point { return Point{k * p.X, k * p.Y} }
func (p Point) dot(q Point) float64   { return p.X*q.X + p.Y*q.Y }
func (p Point) cross(q Point) float64 { return p.X*q.Y - p.Y*q.X }
func (p Point) length() float64       { return math.Sqrt(p.dot(p)) }

// toward returns the point that lies the share t of the way from p to q.
func (p Point) toward(q Point, t float64) Point { return p.plus(q.minus(p).times(t)) }

// An edge is the straight line between two neighbours of a polygon.
type edge struct{ a, b Point }

func (e edge) length() float64 { return e.a.Distance(e.b) }

// distance returns how far p is from the nearest point of the edge.
func (e edge) distance(p Point) float64 {
	d := e.b.minus(e.a)
	if d == (Point{}) {
		return p.Distance(e.a)
	}
	// t is how far along the edge that point lies.
	t := unit(p.minus(e.a).dot(d) / d.dot(d))
	return p.Distance(e.a.toward(e.b, t))
}

// xAt returns where an edge that is not level meets the line at height y.
func (e edge) xAt(y float64) float64 { return e.a.X + (y-e.a.Y)/(e.b.Y-e.a.Y)*(e.b.X-e.a.X) }

// A Polygon is a closed outline, drawn in either direction. It may repeat its
// first point at the end, and any point next to itself.
type Polygon []Point

// MarshalJSON writes what the points' own method would, but with one encoder for them all, which is quicker.
func (g Polygon) MarshalJSON() ([]byte, error) {
	if g == nil {
		return []byte("null"), nil
	}
	pairs := make([][2]float64, len(g))
	for i, p := range g {
		pairs[i] = [2]float64{p.X, p.Y}
	}
	return json.Marshal(pairs)
}

// edges yields each edge that has a length, the closing one included.
func (g Polygon) edges() iter.Seq[edge] {
	return func(yield func(edge) bool) {
		for i, a := range g {
			b := g[0]
			if i+1 < len(g) {
				b = g[i+1]
			}
			if a != b && !yield(edge{a, b}) {
				return
			}
		}
	}
}

// signedArea is positive if the polygon turns from the x axis towards the y axis.
func (g Polygon) signedArea() float64 {
	var twice float64
	for e := range g.edges() {
		twice += e.a.cross(e.b)
	}
	return twice / 2
}

// Area returns the area that the polygon encloses.
func (g Polygon) Area() float64 { return math.Abs(g.signedArea()) }

// Contains reports whether p is inside. A point on the outline may go either way.
func (g Polygon) Contains(p Point) bool {
	// A ray from p to the right crosses the outline an odd number of times if p is inside.
	inside := false
	for e := range g.edges() {
		spansRow := (e.a.Y > p.Y) != (e.b.Y > p.Y)
		if spansRow && p.X < e.xAt(p.Y) {
			inside = !inside
		}
	}
	return inside
}

// farthest returns the greatest distance from p to the polygon.
func (g Polygon) farthest(p Point) float64 {
	var far float64
	for _, q := range g {
		far = max(far, p.Distance(q))
	}
	return far
}

// mapped returns a copy with every point moved by f.
func (g Polygon) mapped(f func(Point) Point) Polygon {
	if len(g) == 0 {
		return nil
	}
	out := make(Polygon, len(g))
	for i, p := range g {
		out[i] = f(p)
	}
	return out
}

// unit clamps v to the range from 0 to 1.
func unit(v float64) float64 { return min(max(v, 0), 1) }
