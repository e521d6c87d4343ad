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
// It never enlarges, and the result starts at (0, 0) and shares no memory with img.
//
// A 16-bit image that spans less than half of its range, as 10 or 12 bits in a PNG do, is stretched
// to the full range first.
func WorkingCopy(img image.Image) *image.Gray {
	w, h := img.Bounds().Dx(), img.Bounds().Dy()
	if w <= 0 || h <= 0 {
		return image.NewGray(image.Rectangle{})
	}
	if long := max(w, h); long > WorkingSide {
		w = max(1, (w*WorkingSide+long/2)/long)
		h = max(1, (h*WorkingSide+long/2)/long)
	}
	return resize(grey(img), w, h)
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

// resize returns src at w×h pixels, each the rounded mean of the area that it covers.
func resize(src *image.Gray, w, h int) *image.Gray {
	out := image.NewGray(image.Rect(0, 0, w, h))
	if src.Rect.Size() == out.Rect.Size() {
		for y := range h {
			copy(out.Pix[y*w:][:w], src.Pix[y*src.Stride:])
		}
		return out
	}
	areaMeans(src, w, h, func(y int, means []float32) {
		row := out.Pix[y*w:][:len(means)]
		for x, mean := range means {
			row[x] = uint8(mean + 0.5)
		}
	})
	return out
}

// areaMeans lays a w×h grid over src and calls emit with the mean of every cell, a row at a time.
// The sums are whole numbers, so every processor gives the same result. An empty src emits nothing.
func areaMeans(src *image.Gray, w, h int, emit func(y int, means []float32)) {
	sw, sh := src.Rect.Dx(), src.Rect.Dy()
	if sw <= 0 || sh <= 0 {
		return
	}
	// Lengths are counted in units of which a source pixel has w×h and a cell sw×sh.
	type edge struct{ pixel, part int }
	edges := make([]edge, w)
	for x := range edges {
		edges[x] = edge{(x + 1) * sw / w, (x + 1) * sw % w}
	}
	columns := make([]uint32, sw+1)
	running := make([]int, sw+1)
	means := make([]float32, w)
	scale := 1 / (float64(sw) * float64(sh))
	for y := range h {
		clear(columns)
		top, bottom := y*sh, (y+1)*sh
		for sy := top / h; sy*h < bottom; sy++ {
			overlap := min(bottom, (sy+1)*h) - max(top, sy*h)
			simd.AddScaledBytes(columns[:sw], src.Pix[sy*src.Stride:][:sw], uint32(overlap))
		}
		sum := 0
		for x, v := range columns {
			running[x] = sum
			sum += int(v)
		}
		left := 0
		for x, e := range edges {
			right := running[e.pixel]*w + int(columns[e.pixel])*e.part
			means[x] = float32(float64(right-left) * scale)
			left = right
		}
		emit(y, means)
	}
}
