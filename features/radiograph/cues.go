package radiograph

import (
	"image"
	"math"
	"slices"

	"example.com/akin/internal/simd"
)

// Cues are what a classifier learns from. They are compared by Euclidean distance.
//
// They come in two parts, so that a left hand can teach the right one. Even is the same for an
// image and its mirror image, and Odd changes sign.
type Cues struct {
	Even, Odd []int8
	// Blank tells that the image is too small or too flat to show anything.
	Blank bool
}

// The lengths of the two parts of Cues.
const (
	EvenLen = shapeLen + textureLen + aspectLen
	OddLen  = shapeLen
)

const (
	textureLen = 4 * len(occurring)
	// aspectLen copies of the aspect give it its weight within the range of a byte.
	aspectLen = 76

	// CueScale is the length of the shape vector that Even and Odd hold between them.
	CueScale = 1500
)

// tilts are the angles in degrees over which the shape vector is averaged, since limbs lie at any slant.
var tilts = [...]float64{-20, 0, 20}

// Cues computes the shapes in the exposed field, the field's aspect, and its texture by the
// frequencies of the paper's relative vectors.
func (v *View) Cues() Cues {
	f, upright := v.field(), v.survey()
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	clear(w.parts.Reuse(2, shapeLen).Data)
	even, odd := w.parts.Row(0)[:shapeLen], w.parts.Row(1)[:shapeLen]
	for _, degrees := range tilts {
		shapes := upright.shapes
		if degrees != 0 {
			shapes = w.shapes.Reuse(2, shapeLen)
			builtinLexicon().shapes(w, w.grids(rotate(&w.turned, upright.plane, degrees), upright.scales), shapes)
		}
		mirrored := shapes.Row(1)[:shapeLen]
		for i, own := range shapes.Row(0)[:shapeLen] {
			even[i] += own + mirrored[i]
			odd[i] += own - mirrored[i]
		}
	}
	c := Cues{Even: make([]int8, 0, EvenLen), Odd: make([]int8, 0, OddLen), Blank: f.blank()}
	gain := CueScale / sqrt(simd.Dot(even, even)+simd.Dot(odd, odd)+1e-12)
	c.Even, c.Odd = appendBytes(c.Even, even, gain), appendBytes(c.Odd, odd, gain)
	c.Even = appendBytes(c.Even, texture(f.pixels), CueScale/8)
	c.Even = appendBytes(c.Even, slices.Repeat([]float32{float32(math.Log(f.aspect()))}, aspectLen), 64)
	return c
}

// blank tells whether the field has too few pixels or grey levels to be a radiograph.
func (f *field) blank() bool {
	return min(f.pixels.Rect.Dx(), f.pixels.Rect.Dy()) < 24 || f.high-f.low < 4
}

// texture returns the square roots of the relative vectors' frequencies, averaged over the image and its mirror image.
func texture(img *image.Gray) []float32 {
	small := simd.RowsOf(img).Resize(PaperSide, PaperSide)
	out := make([]float32, textureLen)
	for range 2 {
		classes := Classify(small)
		for q, area := range quarters {
			frequencies := classes.frequencies(area)
			for i, class := range occurring {
				out[q*len(occurring)+i] += sqrt(frequencies[class]) / 2
			}
		}
		for row := range slices.Chunk(small.Pix, PaperSide) {
			slices.Reverse(row)
		}
	}
	return out
}

func appendBytes(dst []int8, values []float32, gain float32) []int8 {
	for _, v := range values {
		dst = append(dst, int8(math.RoundToEven(float64(simd.Clamp(v*gain, -127, 127)))))
	}
	return dst
}
