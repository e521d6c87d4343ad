// Package phantom draws synthetic cervigrams with their markings, for the demo,
// tests and benchmarks. They show no patient, and are no evidence of how
// anything performs on real photographs.
package phantom

import (
	"image"
	"math"
	"math/rand/v2"

	"example.com/akin/features/cervigram"
)

// Size is the size of every phantom, in pixels.
var Size = image.Pt(768, 512)

// New returns a photograph and its marking. The same seed gives the same pair.
func New(seed uint64) (*image.RGBA, cervigram.Marking) {
	m := Marking(seed)
	return Draw(m, seed), m
}

// Marking returns New's marking without the cost of drawing. It has a cervix
// outline and one to three regions, the first of them acetowhite: patches,
// crescents, and lesions round the os with or without a hole.
func Marking(seed uint64) cervigram.Marking {
	rng := dice{rand.New(rand.NewPCG(seed, 1))}
	for {
		// Now and then an outline leaves the image or crosses itself, and another is drawn.
		m := rng.marking()
		if m.Validate(Size) == nil {
			return m
		}
	}
}

// Sector returns the outline of an annular sector that starts at an angle and
// spans less than a turn clockwise, between two radii, in the frame's units.
func Sector(f cervigram.Frame, start, span, inner, outer float64) cervigram.Polygon {
	steps := 2 + int(span*180)
	out := make(cervigram.Polygon, 2*(steps+1))
	for i := range steps + 1 {
		angle := start + span*float64(i)/float64(steps)
		// The outline runs clockwise along the outer arc, and back along the inner one.
		out[i] = f.At(angle, outer)
		out[len(out)-1-i] = f.At(angle, inner)
	}
	return out
}

// Circle returns the outline at one radius round the os, in the frame's units.
func Circle(f cervigram.Frame, radius float64) cervigram.Polygon {
	return closedCurve(func(t float64) cervigram.Point { return f.At(t, radius) })
}

// closedCurve samples a closed curve whose parameter runs from 0 to 1.
func closedCurve(at func(t float64) cervigram.Point) cervigram.Polygon {
	const points = 72
	out := make(cervigram.Polygon, points)
	for i := range out {
		out[i] = at(float64(i) / float64(len(out)))
	}
	return out
}

// dice make the random choices of a phantom. The order in which they are made decides what a seed gives.
type dice struct{ *rand.Rand }

// between returns a random number from low to high.
func (d dice) between(low, high float64) float64 { return low + (high-low)*d.Float64() }

// wobble returns a random smooth function of period 1 that strays from 1 by about depth.
func (d dice) wobble(depth float64) func(t float64) float64 {
	const harmonics = 6
	var amplitude, phase [harmonics]float64
	for k := range harmonics {
		amplitude[k] = depth * d.Float64() / float64(k+1)
		phase[k] = d.Float64()
	}
	return func(t float64) float64 {
		var sum float64
		for k := range harmonics {
			sum += amplitude[k] * math.Sin(2*math.Pi*(float64(k+1)*t+phase[k]))
		}
		return math.Exp(sum)
	}
}

// A polarMap returns the pixel at an angle, in turns, and a radius, which is 1 on the rim of the cervix.
type polarMap func(angle, radius float64) cervigram.Point

// marking returns a random marking, which may not be valid.
func (d dice) marking() cervigram.Marking {
	f := cervigram.Frame{
		OS:          cervigram.Point{X: d.between(330, 438), Y: d.between(236, 276)},
		AxisDegrees: math.Round(d.between(-15, 15)),
		Radius:      d.between(190, 235),
	}
	rim := d.wobble(0.06)
	onCervix := func(angle, radius float64) cervigram.Point { return f.At(angle, min(radius, 1)*rim(angle)) }
	cervix := closedCurve(func(t float64) cervigram.Point { return onCervix(t, 1) })
	m := cervigram.Marking{OS: &f.OS, AxisDegrees: f.AxisDegrees, Cervix: cervix}

	// A value that is listed more than once is chosen more often.
	counts := []int{1, 1, 1, 2, 2, 3}
	laterTypes := []cervigram.RegionType{cervigram.Acetowhite, cervigram.Acetowhite, cervigram.Columnar, cervigram.Blood}

	count := counts[d.IntN(len(counts))]
	if count == 1 && d.Float64() < 0.5 {
		m.Regions = []cervigram.Region{d.ring(onCervix)}
		return m
	}
	// Each lesion has its own part of the clock face, so none overlaps another.
	firstAngle := d.Float64()
	maxSpan := 0.9 / float64(count)
	for i := range count {
		regionType := cervigram.Acetowhite
		if i > 0 {
			regionType = laterTypes[d.IntN(len(laterTypes))]
		}
		angle := firstAngle + float64(i)/float64(count)
		m.Regions = append(m.Regions, cervigram.Region{Type: regionType, Polygon: d.patch(onCervix, angle, maxSpan)})
	}
	return m
}

// ring returns an acetowhite region round the os. Half of them have a hole.
func (d dice) ring(onCervix polarMap) cervigram.Region {
	outer := d.between(0.22, 0.75)
	edge := d.wobble(0.35)
	outlineAt := func(radius float64) cervigram.Polygon {
		return closedCurve(func(t float64) cervigram.Point { return onCervix(t, radius*edge(t)) })
	}
	r := cervigram.Region{Type: cervigram.Acetowhite, Polygon: outlineAt(outer)}
	if d.Float64() < 0.5 {
		r.Holes = []cervigram.Polygon{outlineAt(outer * d.between(0.3, 0.6))}
	}
	return r
}

// patch returns a rough oval in polar coordinates, centred on an angle. A wide one looks like a crescent.
func (d dice) patch(onCervix polarMap, angle, maxSpan float64) cervigram.Polygon {
	const leastRadius = 0.04
	span := d.between(0.07, min(maxSpan, 0.6))
	inner := d.between(0.08, 0.45)
	depth := d.between(0.15, 0.5)
	edge := d.wobble(0.2)
	return closedCurve(func(t float64) cervigram.Point {
		sin, cos := math.Sincos(2 * math.Pi * t)
		radius := inner + depth/2*(1+sin*edge(t))
		return onCervix(angle+span/2*cos*edge(t), max(leastRadius, radius))
	})
}
