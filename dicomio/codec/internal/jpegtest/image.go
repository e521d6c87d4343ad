// Package jpegtest supports the tests of the JPEG, JPEG-LS and JPEG 2000 decoders. It generates
// images, writes streams, runs other programs' encoders, and holds the checks that all three share.
package jpegtest

import (
	"math"
	"math/rand/v2"

	"example.com/akin/dicomio/codec"
)

// paint returns a frame whose samples follow level, which is clamped to the range from 0 to 1.
func paint(width, height, components, precision int, level func(x, y, c int) float64) *codec.Frame {
	f := &codec.Frame{Width: width, Height: height, Components: components, Precision: precision}
	f.Samples = make([]uint16, width*height*components)
	highest := float64(int(1)<<precision - 1)
	for i := range f.Samples {
		pixel := i / components
		f.Samples[i] = uint16(math.Round(highest * min(max(level(pixel%width, pixel/width, i%components), 0), 1)))
	}
	return f
}

// Radiograph returns smooth shapes and ribs with quantum noise, whose standard
// deviation is 0.2% to 0.6% of the range, inside a flat collimated border.
func Radiograph(width, height, components, precision int) *codec.Frame {
	rng := rand.New(rand.NewPCG(1, 2))
	return paint(width, height, components, precision, func(x, y, c int) float64 {
		u, v := float64(x)/float64(width), float64(y)/float64(height)
		if u < 0.02 || v > 0.98 {
			return 0
		}
		level := 0.5 + 0.3*math.Sin(7*u+float64(c))*math.Cos(4*v) + 0.1*max(0, math.Sin(50*v+9*u*u))
		return level + 0.006*math.Sqrt(level)*rng.NormFloat64()
	})
}

// Patchwork returns patches that are flat, nearly flat, sloping, saturated,
// striped between extremes or pure noise, to reach every branch of a coder.
func Patchwork(rng *rand.Rand, width, height, components, precision int) *codec.Frame {
	across := 1 + rng.IntN(width)
	down := 1 + rng.IntN(height)
	seed := rng.Uint64()
	unit := 1 / float64(int(1)<<precision-1)
	return paint(width, height, components, precision, func(x, y, c int) float64 {
		patch := rand.NewPCG(seed, uint64(x/across+y/down<<16)).Uint64()
		level := float64(patch>>(8+8*c)&255) / 255
		switch patch % 8 {
		case 0:
			return level
		case 1:
			return level + 0.4*unit*rng.NormFloat64()
		case 2:
			return level + unit*float64(x%across*(y%down))
		case 3:
			return math.Round(level) + 5*unit*rng.NormFloat64()
		case 4:
			return float64((x + y) % 2)
		case 5:
			return float64(x%2) / 2
		case 6:
			return level + 0.01*rng.NormFloat64()
		}
		return rng.Float64()
	})
}
