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
	if w, h := g.Rect.Max.X, g.Rect.Max.Y; g.Rect.Min == (image.Point{}) && max(w, h) <= WorkingSide && g.Stride == w && len(g.Pix) == w*h {
		return g
	}
	return simd.RowsOf(g).Shrink(WorkingSide)
}

// grey returns img in 8-bit grey, without copying where it can.
func grey(img image.Image) *image.Gray {
	switch img := img.(type) {
	case *image.Gray:
		return img
	case *image.YCbCr:
		return &image.Gray{Pix: img.Y, Stride: img.YStride, Rect: img.Rect}
	case *image.Gray16:
		return narrow(img)
	case *image.RGBA64, *image.NRGBA64:
		wide := image.NewGray16(img.Bounds())
		draw.Draw(wide, wide.Rect, img, wide.Rect.Min, draw.Src)
		return narrow(wide)
	}
	out := image.NewGray(img.Bounds())
	draw.Draw(out, out.Rect, img, out.Rect.Min, draw.Src)
	return out
}

// narrow maps 16 bits to 8.
func narrow(img *image.Gray16) *image.Gray {
	w, h := img.Rect.Dx(), img.Rect.Dy()
	low, high := math.MaxUint16, 0
	for y := range h {
		for row := img.Pix[y*img.Stride:][:2*w]; len(row) >= 2; row = row[2:] {
			v := int(row[0])<<8 | int(row[1])
			low, high = min(low, v), max(high, v)
		}
	}
	if high == low || high-low > math.MaxUint16/2 {
		low, high = 0, math.MaxUint16
	}
	var level [1 << 16]uint8
	for v := low; v <= high; v++ {
		level[v] = uint8(((v-low)*255 + (high-low)/2) / (high - low))
	}
	out := image.NewGray(img.Rect)
	for y := range h {
		src, dst := img.Pix[y*img.Stride:][:2*w], out.Pix[y*out.Stride:][:w]
		for x := range dst {
			dst[x] = level[uint16(src[2*x])<<8|uint16(src[2*x+1])]
		}
	}
	return out
}
