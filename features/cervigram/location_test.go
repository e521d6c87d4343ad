package cervigram_test

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	. "example.com/akin/features/cervigram"
	"example.com/akin/features/cervigram/phantom"
)

// clockFace is the frame in which most tests draw their regions.
var clockFace = Frame{OS: Point{X: 384, Y: 256}, Radius: 240}

// sector returns an acetowhite region on clockFace, which starts at an hour and runs clockwise for so many hours.
func sector(hour, hours, inner, outer float64) Region {
	return Region{Type: Acetowhite, Polygon: phantom.Sector(clockFace, hour/12, hours/12, inner, outer)}
}

// marked returns a marking of regions on clockFace, with a round cervix.
func marked(regions ...Region) Marking {
	return Marking{OS: &clockFace.OS, Cervix: phantom.Circle(clockFace, 1), Regions: regions}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// near compares locations, taking the angle round the circle.
func near(a, b Location, tolerance float64) bool {
	a.Angle = b.Angle + math.Remainder(a.Angle-b.Angle, 1)
	return cmp.Equal(a, b, cmpopts.EquateApprox(0, tolerance))
}

// meanRadius returns the mean distance from the centre over a ring between two radii.
func meanRadius(inner, outer float64) float64 {
	return 2.0 / 3 * (outer*outer*outer - inner*inner*inner) / (outer*outer - inner*inner)
}

func TestSectorsGiveTheirAnalyticFeaturesWhereverTheyLie(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for i := range 1000 {
		f := Frame{
			OS:          Point{X: 400 + 200*rng.Float64(), Y: 400 + 200*rng.Float64()},
			AxisDegrees: 720*rng.Float64() - 360,
			Radius:      40 + 350*rng.Float64(),
		}
		start := rng.Float64()
		span := 0.02 + 0.97*rng.Float64()
		inner := 0.7 * rng.Float64()
		// Some sectors touch the os, and some start exactly on an axis.
		if i%5 == 0 {
			inner = 0
		}
		if i%3 == 0 {
			start = float64(i%4) / 4
		}
		outer := inner + 0.1 + (0.9-inner)*rng.Float64()
		region := Region{Polygon: phantom.Sector(f, start, span, inner, outer)}
		m := Marking{OS: &f.OS, AxisDegrees: f.AxisDegrees, Cervix: phantom.Circle(f, 1), Regions: []Region{region}}
		got := must(Locate(m, image.Pt(1000, 1000))).Regions[0].Location
		want := Location{
			AngleRange:  span,
			RadiusRange: outer - inner,
			Angle:       start + span/2,
			Radius:      meanRadius(inner, outer),
			Extent:      1,
		}
		if !near(got, want, 0.005) {
			t.Fatalf("sector %d: got %+v, want %+v", i, got, want)
		}
	}
}

func TestTurningAndScalingWithTheLandmarkChangeNothing(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for seed := range uint64(200) {
		m := phantom.Marking(seed)
		degrees := 360 * rng.Float64()
		scale := 0.2 + 8*rng.Float64()
		sin, cos := math.Sincos(degrees * math.Pi / 180)
		turned := m.Mapped(func(p Point) Point {
			x, y := p.X-m.OS.X, p.Y-m.OS.Y
			return Point{X: scale * (500 + x*cos - y*sin), Y: scale * (500 + x*sin + y*cos)}
		})
		turned.AxisDegrees += degrees
		slices.Reverse(turned.Regions[0].Polygon)
		side := int(1000 * scale)
		want := must(Locate(m, phantom.Size))
		got := must(Locate(turned, image.Pt(side, side)))
		if diff := cmp.Diff(want.Regions, got.Regions, cmpopts.EquateApprox(0, 1e-6)); diff != "" {
			t.Fatalf("seed %d: %s", seed, diff)
		}
	}
}

func TestExactIntegralsAgreeWithCountingPixels(t *testing.T) {
	for seed := range uint64(40) {
		m := phantom.Marking(seed)
		f := must(m.Frame(phantom.Size))
		// These are sums over the region's pixels, in the frame's coordinates.
		var pixels, radius, toTwelve, toThree, inFirstQuadrant, inertia, upright float64
		for p := range m.Regions[0].Pixels() {
			centre := Point{X: float64(p.X) + 0.5, Y: float64(p.Y) + 0.5}
			q := f.Normalise(Region{Polygon: Polygon{centre}}).Polygon[0]
			r := math.Hypot(q.X, q.Y)
			pixels++
			radius += r
			toTwelve += q.X / r
			toThree += q.Y / r
			inertia += r * r
			upright += q.X*q.X - q.Y*q.Y
			if q.X > 0 && q.Y > 0 {
				inFirstQuadrant++
			}
		}
		p := f.Place(m.Regions[0])
		sin, cos := math.Sincos(2 * math.Pi * p.Location.Angle)
		got := map[string]float64{
			"size":           p.Size,
			"radius":         p.Location.Radius,
			"towards 12":     p.Concentration * cos,
			"towards 3":      p.Concentration * sin,
			"first quadrant": p.QuadrantShares[0],
			"elongation":     p.Elongation[0],
		}
		want := map[string]float64{
			"size":           pixels / (math.Pi * f.Radius * f.Radius),
			"radius":         radius / pixels,
			"towards 12":     toTwelve / pixels,
			"towards 3":      toThree / pixels,
			"first quadrant": inFirstQuadrant / pixels,
			"elongation":     upright / inertia,
		}
		if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 0.01)); diff != "" {
			t.Fatalf("seed %d: %s", seed, diff)
		}
	}
}

func TestALesionAcrossTwelveIsNotAtSix(t *testing.T) {
	r := sector(11, 2, 0.3, 0.6)
	p := clockFace.Place(r)
	if p.Clock() != 12 || p.Circumferential() || !slices.Equal(p.Quadrants(), []int{1, 4}) {
		t.Errorf("got %+v", p.Position(r.Type))
	}
	literal := clockFace.Baselines(r, nil, Paper).Paper
	angleRange, meanAngle := literal[0], literal[2]
	if angleRange < 0.99 || math.Abs(float64(meanAngle)-0.5) > 0.01 {
		t.Errorf("the paper's equations should give a full range and a centre at 6, not %v", literal)
	}
}

func TestAHoleRaisesARingsInnerRadius(t *testing.T) {
	for _, inner := range []float64{0, 0.3} {
		r := Region{Polygon: phantom.Circle(clockFace, 0.6)}
		if inner > 0 {
			r.Holes = []Polygon{phantom.Circle(clockFace, inner)}
		}
		p := clockFace.Place(r)
		want := Location{AngleRange: 1, RadiusRange: 0.6 - inner, Radius: meanRadius(inner, 0.6), Extent: 1}
		if !near(p.Location, want, 0.005) || !p.Circumferential() || len(p.Quadrants()) != 4 {
			t.Errorf("inner radius %g: got %+v, want %+v", inner, p, want)
		}
	}
}

func TestASlipOfThePenOverTheOsDoesNotMakeARing(t *testing.T) {
	r := sector(2, 2, 0, 0.6)
	// The tip of the sector is moved just past the os.
	outerArc := r.Polygon[:len(r.Polygon)/2]
	r.Polygon = append(outerArc, clockFace.At(0.75, 0.01))
	p := clockFace.Place(r)
	if p.Location.AngleRange > 0.3 || p.Clock() != 3 {
		t.Errorf("got %+v", p)
	}
}

func TestValuesStayWithinOneBeyondTheCervixOutline(t *testing.T) {
	m := marked(sector(2, 2, 0.1, 1))
	m.Cervix = phantom.Circle(clockFace, 0.3)
	l := must(Locate(m, phantom.Size)).Regions[0].Location
	if l.Radius != 1 || l.RadiusRange != 1 || l.Extent < 0.99 {
		t.Errorf("got %+v", l)
	}
}
