package cervigram

import (
	"image"
	"math"

	"example.com/akin/features/cervigram/internal/plane"
)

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

// These are the quantiles that an Appearance holds.
var (
	colourShares  = []float32{1. / 16, 3. / 16, 5. / 16, 7. / 16, 9. / 16, 11. / 16, 13. / 16, 15. / 16}
	textureShares = []float32{0.05, 0.25, 0.75, 0.95}
)

// These are the offsets in Appearance.Colour at which each set of quantiles starts.
const (
	lightnessAt         = 0
	rednessAt           = 8
	yellownessAt        = 16
	relativeLightnessAt = 24
)

// A Surface is a working copy made ready for measuring any part of it. Making one is most of the work of Describe.
// It takes about 5 MB, and any number of goroutines may use it at once.
type Surface struct {
	// size is that of the working copy.
	size  image.Point
	photo plane.Photo
	// details holds the detail in L*, then that in a*.
	details []plane.Detail
	// exposure is the median L* of the middle.
	exposure float32
}

// NewSurface analyses a working copy.
func NewSurface(working image.Image) *Surface {
	photo := plane.Analyse(working)
	middle := photo.Matte.Where(photo.L.Middle())
	return &Surface{
		size:     working.Bounds().Size(),
		photo:    photo,
		details:  []plane.Detail{photo.Detail(photo.L), photo.Detail(photo.A)},
		exposure: photo.L.Median(middle),
	}
}

// mattePixels lists the pixels of a region, drawn at the given size, that are free of highlights.
func (s *Surface) mattePixels(r Region, size image.Point) []int {
	r = Marking{Regions: []Region{r}}.Scaled(size, s.photo.L.Size()).Regions[0]
	var pixels []int
	for _, p := range r.samples(1) {
		x := min(int(p.X), s.photo.L.W-1)
		y := min(int(p.Y), s.photo.L.H-1)
		i := y*s.photo.L.W + x
		if s.photo.Matte.Pix[i] > 0 {
			pixels = append(pixels, i)
		}
	}
	return pixels
}

// appearance measures the colour and texture of the listed pixels.
func (s *Surface) appearance(pixels []int) Appearance {
	if len(pixels) == 0 {
		return Appearance{}
	}
	pixels = plane.Thinned(pixels)
	out := Appearance{Measured: true}
	l := s.photo.L.Quantiles(pixels, colourShares...)
	a := s.photo.A.Quantiles(pixels, colourShares...)
	b := s.photo.B.Quantiles(pixels, colourShares...)
	for i := range colourShares {
		// Lightness appears twice, so each counts for half as much as a* or b*.
		out.Colour[lightnessAt+i] = plane.Byte(l[i])
		out.Colour[rednessAt+i] = chromaByte(a[i])
		out.Colour[yellownessAt+i] = chromaByte(b[i])
		out.Colour[relativeLightnessAt+i] = plane.Byte(128 + l[i] - s.exposure)
	}
	var texture []float32
	for _, detail := range s.details {
		for _, band := range detail.At(pixels) {
			texture = append(texture, plane.Quantiles(band, textureShares...)...)
		}
	}
	for i, v := range texture {
		out.Texture[i] = detailByte(v)
	}
	return out
}

// detailByte stores a signed amount of detail in a byte, with 0 at 128. The scale is logarithmic, which makes twice the
// contrast the same step on smooth and on rough tissue.
func detailByte(v float32) byte {
	return plane.Byte(128 + 24*float32(math.Asinh(4*float64(v))))
}

// chromaByte stores a* or b* in a byte, which covers −48 to 80 in half units.
func chromaByte(v float32) byte { return plane.Byte(96 + 2*v) }

// chromaOf is the inverse of chromaByte.
func chromaOf(stored float64) float64 { return (stored - 96) / 2 }
