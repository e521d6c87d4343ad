package tagger_test

import (
	"fmt"
	"image"
	"math"
	"math/rand/v2"
)

// A figure gives the brightness, from 0 to 1, at a place whose coordinates are 0 in the middle of an image, and ±1 at
// the ends of its shorter side.
type figure func(x, y float64) float64

// figures make test patterns of random proportions.
var figures = map[string]func(r *rand.Rand) figure{
	"disc": func(r *rand.Rand) figure {
		radius := between(r, 0.3, 0.9)
		return func(x, y float64) float64 { return count(math.Hypot(x, y) < radius) }
	},
	"ellipse": func(r *rand.Rand) figure {
		width := between(r, 0.2, 0.6)
		return func(x, y float64) float64 { return count(math.Hypot(x/width, y/0.9) < 1) }
	},
	"ball": func(r *rand.Rand) figure {
		radius := between(r, 0.4, 0.75)
		return func(x, y float64) float64 { return math.Sqrt(max(0, 1-(x*x+y*y)/(radius*radius))) }
	},
	"rings": func(r *rand.Rand) figure {
		period := between(r, 0.15, 0.5)
		return func(x, y float64) float64 { return stripe(math.Hypot(x, y), period, 0.5) }
	},
	"scattered discs": func(r *rand.Rand) figure {
		type disc struct{ x, y, radius, grey float64 }
		discs := make([]disc, 2+r.IntN(8))
		for i := range discs {
			discs[i] = disc{x: between(r, -0.7, 0.7), y: between(r, -0.7, 0.7)}
			discs[i].radius = between(r, 0.1, 0.35)
			discs[i].grey = between(r, 0.3, 1)
		}
		return func(x, y float64) float64 {
			for _, d := range discs {
				if math.Hypot(x-d.x, y-d.y) < d.radius {
					return d.grey
				}
			}
			return 0
		}
	},
	"rectangle": func(r *rand.Rand) figure {
		width := between(r, 0.1, 0.7)
		return func(x, y float64) float64 { return count(math.Abs(x) < width && math.Abs(y) < 0.7) }
	},
	"triangle": func(r *rand.Rand) figure {
		slope := between(r, 1.5, 4)
		return func(x, y float64) float64 { return count(y < 0.7 && y > slope*math.Abs(x)-0.7) }
	},
	"cross": func(r *rand.Rand) figure {
		width := between(r, 0.05, 0.3)
		return func(x, y float64) float64 { return count(math.Abs(x) < width || math.Abs(y) < width) }
	},
	"grid": func(r *rand.Rand) figure {
		period := between(r, 0.1, 0.5)
		return func(x, y float64) float64 { return max(stripe(x, period, 0.15), stripe(y, period, 0.15)) }
	},
	"chequerboard": func(r *rand.Rand) figure {
		period := between(r, 0.15, 1)
		return func(x, y float64) float64 { return math.Abs(stripe(x, period, 0.5) - stripe(y, period, 0.5)) }
	},
	"steps": func(r *rand.Rand) figure {
		steps := float64(4 + r.IntN(14))
		return func(x, _ float64) float64 { return math.Floor(steps*(x+1.5)/3) / steps }
	},
	"step wedge": func(r *rand.Rand) figure {
		steps := float64(4 + r.IntN(8))
		return func(x, y float64) float64 {
			return count(math.Abs(x) < 0.3 && math.Abs(y) < 0.8) * math.Ceil(steps*(y+0.8)/1.6) / steps
		}
	},
	"bars": func(r *rand.Rand) figure {
		period := between(r, 0.08, 0.8)
		return func(x, _ float64) float64 { return stripe(x, period, 0.5) }
	},
	"waves": func(r *rand.Rand) figure {
		frequency := between(r, 4, 25)
		return func(x, _ float64) float64 { return (1 + math.Sin(frequency*x)) / 2 }
	},
	"ramp": func(*rand.Rand) figure {
		return func(x, _ float64) float64 { return (x + 1.5) / 3 }
	},
	"star": func(r *rand.Rand) figure {
		period := 2 * math.Pi / float64(6+r.IntN(20))
		return func(x, y float64) float64 {
			return count(math.Hypot(x, y) < 0.8) * stripe(math.Atan2(y, x), period, 0.5)
		}
	},
	"noise": func(r *rand.Rand) figure {
		return func(_, _ float64) float64 { return r.Float64() }
	},
}

func between(r *rand.Rand, low, high float64) float64 { return low + (high-low)*r.Float64() }

// stripe is 1 for a share of each period, and 0 for the rest.
func stripe(position, period, share float64) float64 {
	periods := position / period
	return count(periods-math.Floor(periods) < share)
}

// testPatterns draws each figure n times, by name. The first is plain. The others are off centre, and some are slanted,
// inverted, noisy or blurred.
func testPatterns(n int, seed uint64) map[string]*image.Gray {
	patterns := map[string]*image.Gray{}
	for name, newFigure := range figures {
		for variant := range n {
			r := rand.New(rand.NewPCG(seed+uint64(len(name)), uint64(variant)))
			patterns[fmt.Sprint(name, " ", variant)] = drawPattern(newFigure(r), variant, r)
		}
	}
	return patterns
}

func drawPattern(brightness figure, variant int, r *rand.Rand) *image.Gray {
	const height = 400
	width := height
	black, white := 0.0, 255.0
	var left, top, slant, noise float64
	if variant > 0 {
		width = 300 + r.IntN(212)
		black, white = between(r, 10, 60), between(r, 160, 240)
		left, top = between(r, -0.2, 0.2), between(r, -0.2, 0.2)
		noise = []float64{0, 2, 8}[variant%3]
	}
	if variant%2 == 1 {
		slant = between(r, 0, math.Pi)
	}
	if variant%5 == 4 {
		black, white = white, black
	}

	sin, cos := math.Sincos(slant)
	radius := float64(min(width, height)) / 2
	img := remap(image.NewGray(image.Rect(0, 0, width, height)), func(column, row int) uint8 {
		x := float64(column-width/2)/radius - left
		y := float64(row-height/2)/radius - top
		grey := black + (white-black)*brightness(cos*x+sin*y, cos*y-sin*x) + noise*r.NormFloat64()
		return uint8(min(max(grey, 0), 255))
	})
	if variant%4 == 2 {
		return resized(3)(resized(1.0/3)(img, 0), 0)
	}
	return img
}
