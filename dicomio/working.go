package dicomio

import (
	"math"

	"github.com/suyashkumar/dicom/pkg/tag"
)

// thumbnailSide is enough to show the range of a frame's values, at a small part of the cost of a working image.
const thumbnailSide = 32

// displayRaster decodes what [Object.Display] needs of a frame. Lossless JPEG 2000 spends half of its time
// on bit-planes that are worth less than a display level, so a thumbnail is decoded first to tell which they are.
func (o *Object) displayRaster(frame, minSide int) (*raster, error) {
	if minSide <= thumbnailSide || !o.mayDropBitPlanes() {
		return o.raster(frame, detail{minSide: minSide})
	}
	thumbnail, err := o.raster(frame, detail{minSide: thumbnailSide})
	if err != nil || !thumbnail.approximate || max(thumbnail.width, thumbnail.height) >= minSide {
		return thumbnail, err // the frame cannot be made as small as that
	}
	g, err := o.greyscale(thumbnail, frame)
	if err != nil {
		return nil, err
	}
	// The working image may choose another transform than the thumbnail does, so the step suits them all.
	step := (1 << thumbnail.stored) / 255
	for _, voi := range append(g.offered, g.extentWithin(thumbnail, everyValue).stretch()) {
		step = g.invisibleStep(voi, thumbnail.cellFormat, step)
	}
	if g.stretched { // an error in the least or the greatest value moves every level
		step /= 2
	}
	return o.raster(frame, detail{minSide: minSide, step: step})
}

// mayDropBitPlanes reports whether the image is lossless JPEG 2000 with one sample of more than 8 bits.
// An image with padding does not qualify, because padding is recognised by its exact value.
func (o *Object) mayDropBitPlanes() bool {
	return o.TransferSyntax == JPEG2000Lossless &&
		o.intOr(tag.BitsStored, 0) > 8 &&
		o.intOr(tag.SamplesPerPixel, 1) == 1 &&
		!o.Has(tag.PixelPaddingValue)
}

// invisibleStep reduces step, a difference of stored values, until it nowhere changes the display
// by more than one level.
func (g *greyscale) invisibleStep(voi transform, f cellFormat, step int) int {
	level := func(stored int) float64 { return clamp(255*voi(g.modality(float64(stored))), 255) }
	first := 0
	if f.signed {
		first = -1 << (f.stored - 1)
	}
	end := first + 1<<f.stored
	for step > 1 {
		steepest := 0.0
		before := level(first)
		for stored := first; stored < end; stored += step {
			after := level(stored + step)
			steepest = max(steepest, math.Abs(after-before))
			before = after
		}
		if steepest < 1.001 { // a table's levels are one apart, but for rounding
			break
		}
		step = int(float64(step) / steepest)
	}
	return step
}
