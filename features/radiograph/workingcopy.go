package radiograph

import (
	"image"
	"image/draw"
	"math"

	"example.com/akin/internal/simd"
)

// WorkingSide is the longest side of a working copy, in pixels.
const WorkingSide = 512

// WorkingCopy reduces an image by area averaging to 8-bit grey with no side above WorkingSide.
// It never enlarges, and the result starts at (0, 0), with no gaps between its rows.
// An image that is all that already is returned as it is.
//
// A 16-bit image that spans less than half of its range, as 10 or 12 bits in a PNG do, is stretched
// to the full range first.
func WorkingCopy(img image.Image) *image.Gray {
	if img.Bounds().Empty() {
		return image.NewGray(image.Rectangle{})
	}
	g := grey(img)
	if isWorkingCopy(g) {
		return g
	}
	return simd.RowsOf(g).Shrink(WorkingSide)
}

// isWorkingCopy reports whether an image is small enough, starts at (0, 0), and has no bytes but its pixels.
func isWorkingCopy(img *image.Gray) bool {
	w, h := img.Rect.Dx(), img.Rect.Dy()
	atOrigin := img.Rect.Min == image.Point{}
	withoutGaps := img.Stride == w && len(img.Pix) == w*h
	return atOrigin && withoutGaps && max(w, h) <= WorkingSide
}

// grey returns img in 8-bit grey, without copying where it can.
func grey(img image.Image) *image.Gray {
	switch img := img.(type) {
	case *image.Gray:
		return img
	case *image.YCbCr:
		return &image.Gray{Pix: img.Y, Stride: img.YStride, Rect: img.Rect}
	case *image.Gray16:
		return toEightBits(img)
	case *image.RGBA64, *image.NRGBA64:
		wide := image.NewGray16(img.Bounds())
		draw.Draw(wide, wide.Rect, img, wide.Rect.Min, draw.Src)
		return toEightBits(wide)
	}
	out := image.NewGray(img.Bounds())
	draw.Draw(out, out.Rect, img, out.Rect.Min, draw.Src)
	return out
}

// toEightBits maps 16 bits to 8. An image that spans no more than half of the range is stretched to fill it.
func toEightBits(img *image.Gray16) *image.Gray {
	w, h := img.Rect.Dx(), img.Rect.Dy()
	low, high := math.MaxUint16, 0
	for y := range h {
		for row := img.Pix[y*img.Stride:][:2*w]; len(row) >= 2; row = row[2:] {
			v := int(row[0])<<8 | int(row[1])
			low = min(low, v)
			high = max(high, v)
		}
	}
	if high == low || high-low > math.MaxUint16/2 {
		low, high = 0, math.MaxUint16
	}
	span := high - low
	var level [1 << 16]uint8
	for v := low; v <= high; v++ {
		// Adding half the divisor rounds to the nearest level.
		level[v] = uint8(((v-low)*255 + span/2) / span)
	}
	out := image.NewGray(img.Rect)
	for y := range h {
		src := img.Pix[y*img.Stride:][:2*w]
		dst := out.Pix[y*out.Stride:][:w]
		for x := range dst {
			dst[x] = level[uint16(src[2*x])<<8|uint16(src[2*x+1])]
		}
	}
	return out
}
