package cervigram

import (
	"image"
	"math"

	"example.com/akin/features/cervigram/internal/plane"
	"example.com/akin/internal/simd"
)

// WorkingSide is the longest side of a working copy.
const WorkingSide = 768

// WorkingCopy reduces a photograph, by area averaging, to a long side of at most
// WorkingSide. The result is a new opaque image with its origin at (0, 0).
func WorkingCopy(img image.Image) *image.RGBA {
	return plane.Resample(img, WorkingSize(img.Bounds().Size()))
}

// WorkingSize returns the size of the working copy of an image of the given size.
func WorkingSize(original image.Point) image.Point {
	if max(original.X, original.Y) <= WorkingSide {
		return original
	}
	return plane.Fit(original, WorkingSide)
}

// An Appearance is the colour and texture of a set of pixels, highlights left
// out. Both are quantiles, so the L1 distance between two of them is the earth
// mover's distance between the distributions, and neither turns with the image.
type Appearance struct {
	// Colour is 8 quantiles each of L*, a* and b*, then 8 of L* above or below the
	// middle of the photograph, which does not depend on exposure.
	Colour [32]byte
	// Texture is 4 quantiles of each of 4 bands of detail, in L* and in a*.
	Texture [32]byte
	// Measured is false if highlights cover all the pixels.
	Measured bool
}

var (
	colourShares  = []float32{1. / 16, 3. / 16, 5. / 16, 7. / 16, 9. / 16, 11. / 16, 13. / 16, 15. / 16}
	textureShares = []float32{0.05, 0.25, 0.75, 0.95}
)

// A surface is a photograph made ready for measuring any part of it.
type surface struct {
	plane.Photo
	bands    []plane.Plane
	exposure float32 // the median L* of the middle
}

func newSurface(img image.Image) surface {
	p := plane.Analyse(img)
	light, red := p.Bands(p.L), p.Bands(p.A)
	return surface{p, append(light[:], red[:]...), p.L.Quantiles(p.Matte.Where(p.L.Middle()), 0.5)[0]}
}

// mattePixels lists the pixels of a region, drawn at the given size, that are free of highlights.
func (s surface) mattePixels(r Region, size image.Point) []int {
	r = Marking{Regions: []Region{r}}.Scaled(size, s.L.Size()).Regions[0]
	var at []int
	for _, p := range r.samples(1) {
		if i := min(int(p.Y), s.L.H-1)*s.L.W + min(int(p.X), s.L.W-1); s.Matte.Pix[i] > 0 {
			at = append(at, i)
		}
	}
	return at
}

func (s surface) appearance(at []int) Appearance {
	if len(at) == 0 {
		return Appearance{}
	}
	out := Appearance{Measured: true}
	l, a, b := s.L.Quantiles(at, colourShares...), s.A.Quantiles(at, colourShares...), s.B.Quantiles(at, colourShares...)
	for i := range colourShares {
		// Lightness appears twice, so each counts for half as much as a* or b*.
		out.Colour[i] = plane.Byte(l[i])
		out.Colour[8+i] = chromaByte(a[i])
		out.Colour[16+i] = chromaByte(b[i])
		out.Colour[24+i] = plane.Byte(128 + l[i] - s.exposure)
	}
	for i, band := range s.bands {
		for j, v := range band.Quantiles(at, textureShares...) {
			// The logarithmic scale makes twice the contrast the same step on smooth and rough tissue.
			out.Texture[4*i+j] = plane.Byte(128 + 24*float32(math.Asinh(4*float64(v))))
		}
	}
	return out
}

// chromaByte covers a* or b* from −48 to 80 in half units.
func chromaByte(v float32) byte { return plane.Byte(96 + 2*v) }

// KeyLength is the number of bytes in a Key.
const KeyLength = 256

// A Key is the overall look of a photograph, marked or not. Keys are compared by
// the sum of absolute differences, and only within one Version.
type Key [KeyLength]byte

// Look returns the key of a working copy: the Appearance of the whole and of the
// middle, and the mean colour of each cell of an 8×6 grid.
func Look(working image.Image) Key {
	s := newSurface(working)
	key := make([]byte, 0, KeyLength)
	for _, part := range []image.Rectangle{s.L.Bounds(), s.L.Middle()} {
		a := s.appearance(s.Matte.Where(part))
		key = append(append(key, a.Colour[:24]...), a.Texture[:]...)
	}
	weight := s.Matte.Resize(8, 6)
	for _, channel := range []plane.Plane{s.L, s.A, s.B} {
		// The layout changes as the camera moves, so it counts for less than the distributions.
		for _, v := range channel.Times(s.Matte).Resize(8, 6).Over(weight).Pix {
			key = append(key, plane.Byte(128+v/2))
		}
	}
	return Key(key)
}

// Distance returns the sum of absolute differences between two keys.
func (k *Key) Distance(other *Key) int {
	var d [1]uint32
	simd.ByteDistances(d[:], k, []Key{*other})
	return int(d[0])
}
