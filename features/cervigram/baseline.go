package cervigram

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// A Method is a way to compare locations. All but the default are there for
// comparison with the paper; Describe computes them only when asked.
type Method uint8

const (
	// Polar, the default, compares Places.
	Polar Method = iota
	// Paper is equations 1 to 4 as printed, among regions with the same quadrants.
	Paper
	// AngleHistogram counts the directions between points of the cervix and of the region.
	AngleHistogram
	// RHistogram counts the directions and distances between points of their outlines.
	RHistogram

	methodCount = iota
)

var methodNames = []string{"default", "paper", "angle-histogram", "r-histogram"}

// Methods lists every method, the default first.
func Methods() []Method { return []Method{Polar, Paper, AngleHistogram, RHistogram} }

func (m Method) String() string { return nameOf(methodNames, m) }

// MarshalText writes the method's name.
func (m Method) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText reads "default" (or nothing), "paper", "angle-histogram" or "r-histogram".
func (m *Method) UnmarshalText(text []byte) error {
	return parseName(m, "location method", methodNames, string(text))
}

func nameOf[T ~uint8](names []string, v T) string {
	if int(v) < len(names) {
		return names[v]
	}
	return fmt.Sprint(uint8(v))
}

// parseName finds text among names, whatever its case and separators. No text means the first.
func parseName[T ~uint8](v *T, what string, names []string, text string) error {
	bare := strings.NewReplacer("-", "", "_", "", " ", "").Replace
	i := slices.IndexFunc(names, func(name string) bool { return text == "" || strings.EqualFold(bare(name), bare(text)) })
	if i < 0 {
		return fmt.Errorf("unknown %s %.40q; use one of %s", what, text, strings.Join(names, ", "))
	}
	*v = T(i)
	return nil
}

const (
	angleBins    = 36
	distanceBins = 50 // from 0 to the cervix's diameter
	// histogramSamples is how many points stand for each of the two shapes. Taking
	// every pixel, as the paper does, costs far more and depends on resolution.
	histogramSamples = 256
	histogramTotal   = math.MaxUint16
)

// Baselines hold a region's features under the other methods. One that was not asked for is nil.
type Baselines struct {
	Paper []float32 // ρ_range, r_range, ρ_c, r_c, e
	Angle []uint16  // 36 shares of 65,535
	R     []uint16  // 36 × 50 shares of 65,535
}

func (b *Baselines) has(m Method) bool {
	return m == Polar || b != nil && (m == Paper && len(b.Paper) == 5 ||
		m == AngleHistogram && len(b.Angle) == angleBins ||
		m == RHistogram && len(b.R) == angleBins*distanceBins)
}

// Baselines computes a valid region's features under the given methods, or nil if
// there are none but the default. Without a cervix outline, the histograms refer
// to the circle of the frame's radius.
func (f Frame) Baselines(r Region, cervix Polygon, methods ...Method) *Baselines {
	if !slices.ContainsFunc(methods, func(m Method) bool { return m != Polar }) {
		return nil
	}
	r = f.Normalise(r)
	whole := f.Normalise(Region{Polygon: cervix})
	if len(cervix) == 0 {
		for i := range 72 {
			whole.Polygon = append(whole.Polygon, direction(float64(i)/72))
		}
	}
	var b Baselines
	if slices.Contains(methods, Paper) {
		b.Paper = paperFeature(r, f.Radius)
	}
	if slices.Contains(methods, AngleHistogram) {
		inside := func(r Region) []Point { return r.samples(math.Sqrt(r.Area() / histogramSamples)) }
		b.Angle = pairHistogram(inside(r), inside(whole), 1)
	}
	if slices.Contains(methods, RHistogram) {
		b.R = pairHistogram(r.boundarySamples(), whole.boundarySamples(), distanceBins)
	}
	return &b
}

// paperFeature is equations 1 to 4, over the pixels of a normalised region. Its
// faults are kept: a region across 12 o'clock has a full range and a centre at
// 6, and the extent is in pixels.
func paperFeature(r Region, pixelsPerRadius float64) []float32 {
	pixels := r.samples(1 / pixelsPerRadius)
	low, high := Point{1, math.Inf(1)}, Point{} // X is the angle and Y the radius
	var sum Point
	for _, p := range pixels {
		p = Point{turns(p), p.length()}
		low, high = Point{min(low.X, p.X), min(low.Y, p.Y)}, Point{max(high.X, p.X), max(high.Y, p.Y)}
		sum = sum.plus(p)
	}
	n, span := float64(len(pixels)), high.minus(low)
	var extent float64
	if box := 2 * math.Pi * span.X * span.Y * pixelsPerRadius; box > 1e-9 {
		extent = n / box
	}
	return []float32{float32(span.X), float32(span.Y), float32(sum.X / n), float32(sum.Y / n), float32(extent)}
}

// boundarySamples returns points at equal steps along the outline and the holes.
func (r Region) boundarySamples() []Point {
	var edges []edge
	var perimeter float64
	for _, ring := range r.rings() {
		for e := range ring.edges() {
			edges, perimeter = append(edges, e), perimeter+e.length()
		}
	}
	step := perimeter / histogramSamples
	out, next := make([]Point, 0, histogramSamples), step/2
	for _, e := range edges {
		length := e.length()
		for ; next < length; next += step {
			out = append(out, e.a.toward(e.b, next/length))
		}
		next -= length
	}
	return out
}

// pairHistogram counts the vectors from each reference point to each region point.
func pairHistogram(region, reference []Point, rings int) []uint16 {
	counts := make([]int, angleBins*rings)
	for _, a := range region {
		for _, b := range reference {
			d := a.minus(b)
			counts[int(turns(d)*angleBins)*rings+min(int(d.length()/2*float64(rings)), rings-1)]++
		}
	}
	// Rounding the running sum makes the shares add up exactly.
	out := make([]uint16, len(counts))
	var seen, given int64
	for i, n := range counts {
		seen += int64(n)
		share := seen*histogramTotal/int64(len(region)*len(reference)) - given
		out[i], given = uint16(share), given+share
	}
	return out
}

// distance is from 0 to 1. For the paper's method it rises with the Euclidean distance.
func (b *Baselines) distance(c *Baselines, m Method) float32 {
	if m == Paper {
		var sum float32
		for i, v := range b.Paper {
			sum += square(v - c.Paper[i])
		}
		return saturate(sqrt(sum), 1)
	}
	x, y := b.Angle, c.Angle
	if m == RHistogram {
		x, y = b.R, c.R
	}
	var shared int
	for i, v := range x {
		shared += int(min(v, y[i]))
	}
	return max(0, 1-float32(shared)/histogramTotal)
}
