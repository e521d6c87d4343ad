package cervigram

import (
	"math"
	"slices"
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

const (
	// paperValues is the length of the paper's feature.
	paperValues = 5
	angleBins   = 36
	// distanceBins run from 0 to the cervix's diameter.
	distanceBins = 50
	// histogramSamples is how many points stand for each of the two shapes. Taking
	// every pixel, as the paper does, costs far more and depends on resolution.
	histogramSamples = 256
	// histogramTotal is the sum of a histogram's bins.
	histogramTotal = math.MaxUint16
)

// Baselines hold a region's features under the other methods. One that was not asked for is nil.
type Baselines struct {
	Paper []float32 // ρ_range, r_range, ρ_c, r_c, e
	Angle []uint16  // 36 shares of 65,535
	R     []uint16  // 36 × 50 shares of 65,535
}

// has reports whether a region with these baselines, which may be nil, can be compared by a method.
func (b *Baselines) has(m Method) bool {
	if m == Polar {
		return true
	}
	if b == nil {
		return false
	}
	switch m {
	case Paper:
		return len(b.Paper) == paperValues
	case AngleHistogram:
		return len(b.Angle) == angleBins
	case RHistogram:
		return len(b.R) == angleBins*distanceBins
	}
	return false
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
		const circlePoints = 72
		for i := range circlePoints {
			whole.Polygon = append(whole.Polygon, direction(float64(i)/circlePoints))
		}
	}
	var b Baselines
	if slices.Contains(methods, Paper) {
		b.Paper = paperFeature(r, f.Radius)
	}
	if slices.Contains(methods, AngleHistogram) {
		b.Angle = pairHistogram(r.interiorSamples(), whole.interiorSamples(), 1)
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
	leastAngle, leastRadius := 1.0, math.Inf(1)
	var greatestAngle, greatestRadius float64
	var angleSum, radiusSum float64
	for _, p := range pixels {
		angle := turns(p)
		leastAngle = min(leastAngle, angle)
		greatestAngle = max(greatestAngle, angle)
		angleSum += angle

		radius := p.length()
		leastRadius = min(leastRadius, radius)
		greatestRadius = max(greatestRadius, radius)
		radiusSum += radius
	}
	n := float64(len(pixels))
	angleSpan := greatestAngle - leastAngle
	radiusSpan := greatestRadius - leastRadius

	// The extent is the number of pixels over the area of the bounding box in polar coordinates.
	var extent float64
	box := 2 * math.Pi * angleSpan * radiusSpan * pixelsPerRadius
	if box > 1e-9 {
		extent = n / box
	}
	meanAngle := angleSum / n
	meanRadius := radiusSum / n
	return []float32{float32(angleSpan), float32(radiusSpan), float32(meanAngle), float32(meanRadius), float32(extent)}
}

// interiorSamples returns about histogramSamples points on a square grid within the region.
func (r Region) interiorSamples() []Point {
	return r.samples(math.Sqrt(r.Area() / histogramSamples))
}

// boundarySamples returns points at equal steps along the outline and the holes.
func (r Region) boundarySamples() []Point {
	var edges []edge
	var perimeter float64
	for _, ring := range r.rings() {
		for e := range ring.edges() {
			edges = append(edges, e)
			perimeter += e.length()
		}
	}
	step := perimeter / histogramSamples
	out := make([]Point, 0, histogramSamples)
	// next is how far along the present edge the next point lies.
	next := step / 2
	for _, e := range edges {
		length := e.length()
		for ; next < length; next += step {
			out = append(out, e.a.toward(e.b, next/length))
		}
		next -= length
	}
	return out
}

// pairHistogram counts the vectors from each reference point to each region point, by angle and then by length. The
// bins of length divide the cervix's diameter, which is 2 in normalised coordinates.
func pairHistogram(region, reference []Point, lengthBins int) []uint16 {
	counts := make([]int, angleBins*lengthBins)
	for _, a := range region {
		for _, b := range reference {
			d := a.minus(b)
			angleBin := int(turns(d) * angleBins)
			lengthBin := min(int(d.length()/2*float64(lengthBins)), lengthBins-1)
			counts[angleBin*lengthBins+lengthBin]++
		}
	}
	// Rounding the running sum, and not each bin, makes the shares add up to histogramTotal exactly.
	out := make([]uint16, len(counts))
	pairs := int64(len(region) * len(reference))
	var countSoFar, shareSoFar int64
	for i, n := range counts {
		countSoFar += int64(n)
		share := countSoFar*histogramTotal/pairs - shareSoFar
		out[i] = uint16(share)
		shareSoFar += share
	}
	return out
}

// distance compares two regions by a method other than the default, from 0 to 1. For the paper's method it rises with
// the Euclidean distance. For the histograms it is the share in which they do not overlap.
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
