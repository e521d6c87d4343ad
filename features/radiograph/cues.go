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
	// textureLen is a frequency for each quarter of the image and each class that occurs.
	textureLen = 4 * len(occurring)
	// aspectLen is how often the aspect is repeated. One byte alone could not give it enough weight.
	aspectLen = 76

	// CueScale is the length of the shape vector that Even and Odd hold between them.
	CueScale = 1500
	// textureGain and aspectGain weigh the other even cues against the shape vector.
	textureGain = CueScale / 8
	aspectGain  = 64
)

// tilts are the angles in degrees over which the shape vector is averaged, since limbs lie at any slant.
var tilts = [...]float64{-20, 0, 20}

// Cues returns the shapes in the exposed field, the field's aspect, and its texture by the
// frequencies of the paper's relative vectors. It computes them on the first call, so the caller must not change them.
func (v *View) Cues() Cues {
	if v.cachedCues == nil {
		v.cachedCues = new(v.computeCues())
	}
	return *v.cachedCues
}

func (v *View) computeCues() Cues {
	f := v.field()
	upright := v.upright()
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)

	// The even part is the sum of the image's shape vector and its mirror image's, and the odd part their difference.
	clear(w.evenAndOdd.Reuse(2, shapeLen).Data)
	even := w.evenAndOdd.Row(0)[:shapeLen]
	odd := w.evenAndOdd.Row(1)[:shapeLen]
	for _, degrees := range tilts {
		shapes := upright.shapes
		if degrees != 0 {
			shapes = w.shapes.Reuse(2, shapeLen)
			tilted := rotate(&w.tilted, upright.plane, degrees)
			builtinVocabulary().shapes(w, w.grids(tilted, upright.scales), largeShares, shapes)
		}
		mirrored := shapes.Row(1)[:shapeLen]
		for i, own := range shapes.Row(0)[:shapeLen] {
			even[i] += own + mirrored[i]
			odd[i] += own - mirrored[i]
		}
	}

	c := Cues{Even: make([]int8, 0, EvenLen), Odd: make([]int8, 0, OddLen), Blank: f.blank()}
	shapeGain := CueScale / sqrt(simd.Dot(even, even)+simd.Dot(odd, odd)+leastSquaredLength)
	c.Odd = appendBytes(c.Odd, odd, shapeGain)
	c.Even = appendBytes(c.Even, even, shapeGain)
	c.Even = appendBytes(c.Even, texture(f.pixels), textureGain)
	logAspect := float32(math.Log(f.aspect()))
	c.Even = appendBytes(c.Even, slices.Repeat([]float32{logAspect}, aspectLen), aspectGain)
	return c
}

// blank tells whether the field has too few pixels or grey levels to be a radiograph.
func (f *field) blank() bool {
	const (
		leastSide     = 24
		leastContrast = 4
	)
	shortSide := min(f.pixels.Rect.Dx(), f.pixels.Rect.Dy())
	return shortSide < leastSide || f.high-f.low < leastContrast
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
		// The image is mirrored in place for the second round.
		for row := range slices.Chunk(small.Pix, PaperSide) {
			slices.Reverse(row)
		}
	}
	return out
}

// appendBytes multiplies the values by gain, and appends them rounded and clamped to signed bytes.
func appendBytes(dst []int8, values []float32, gain float32) []int8 {
	for _, v := range values {
		clamped := simd.Clamp(v*gain, -math.MaxInt8, math.MaxInt8)
		dst = append(dst, int8(math.RoundToEven(float64(clamped))))
	}
	return dst
}
