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
		// Now and then an outline leaves the image or crosses itself.
		if m := rng.marking(); m.Validate(Size) == nil {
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
		out[i], out[len(out)-1-i] = f.At(angle, outer), f.At(angle, inner)
	}
	return out
}

// Circle returns the outline at one radius round the os, in the frame's units.
func Circle(f cervigram.Frame, radius float64) cervigram.Polygon {
	return loop(func(t float64) cervigram.Point { return f.At(t, radius) })
}

// loop samples a closed curve whose parameter runs from 0 to 1.
func loop(at func(t float64) cervigram.Point) cervigram.Polygon {
	out := make(cervigram.Polygon, 72)
	for i := range out {
		out[i] = at(float64(i) / float64(len(out)))
	}
	return out
}

type dice struct{ *rand.Rand }

func (d dice) between(low, high float64) float64 { return low + (high-low)*d.Float64() }

// wobble returns a smooth function of period 1 that strays from 1 by about depth.
func (d dice) wobble(depth float64) func(t float64) float64 {
	var size, phase [6]float64
	for k := range size {
		size[k], phase[k] = depth*d.Float64()/float64(k+1), d.Float64()
	}
	return func(t float64) float64 {
		var sum float64
		for k := range size {
			sum += size[k] * math.Sin(2*math.Pi*(float64(k+1)*t+phase[k]))
		}
		return math.Exp(sum)
	}
}

func (d dice) marking() cervigram.Marking {
	f := cervigram.Frame{
		OS:          cervigram.Point{X: d.between(330, 438), Y: d.between(236, 276)},
		AxisDegrees: math.Round(d.between(-15, 15)),
		Radius:      d.between(190, 235),
	}
	rim := d.wobble(0.06)
	// on maps polar coordinates to the image so that a radius of 1 is the rim.
	on := func(angle, radius float64) cervigram.Point { return f.At(angle, min(radius, 1)*rim(angle)) }
	m := cervigram.Marking{OS: &f.OS, AxisDegrees: f.AxisDegrees, Cervix: loop(func(t float64) cervigram.Point { return on(t, 1) })}

	count := []int{1, 1, 1, 2, 2, 3}[d.IntN(6)]
	if count == 1 && d.Float64() < 0.5 {
		m.Regions = []cervigram.Region{d.ring(on)}
		return m
	}
	// Each lesion has its own part of the clock face, so none overlaps another.
	first, room := d.Float64(), 0.9/float64(count)
	for i := range count {
		kind := cervigram.Acetowhite
		if i > 0 {
			kind = []cervigram.RegionType{cervigram.Acetowhite, cervigram.Acetowhite, cervigram.Columnar, cervigram.Blood}[d.IntN(4)]
		}
		m.Regions = append(m.Regions, cervigram.Region{Type: kind, Polygon: d.patch(on, first+float64(i)/float64(count), room)})
	}
	return m
}

func (d dice) ring(on func(angle, radius float64) cervigram.Point) cervigram.Region {
	outer, edge := d.between(0.22, 0.75), d.wobble(0.35)
	round := func(radius float64) cervigram.Polygon {
		return loop(func(t float64) cervigram.Point { return on(t, radius*edge(t)) })
	}
	r := cervigram.Region{Type: cervigram.Acetowhite, Polygon: round(outer)}
	if d.Float64() < 0.5 {
		r.Holes = []cervigram.Polygon{round(outer * d.between(0.3, 0.6))}
	}
	return r
}

// patch is a rough oval in polar coordinates: a crescent when it is wide.
func (d dice) patch(on func(angle, radius float64) cervigram.Point, angle, room float64) cervigram.Polygon {
	span, inner, depth, edge := d.between(0.07, min(room, 0.6)), d.between(0.08, 0.45), d.between(0.15, 0.5), d.wobble(0.2)
	return loop(func(t float64) cervigram.Point {
		sin, cos := math.Sincos(2 * math.Pi * t)
		return on(angle+span/2*cos*edge(t), max(0.04, inner+depth/2*(1+sin*edge(t))))
	})
}
