package radiograph

import (
	"image"
	"slices"

	"example.com/akin/internal/simd"
)

// withoutLettering returns img, or a copy in which burned-in text and side markers are painted over:
// strokes that are much brighter than both their sides, thin, and sharper than anatomy is.
// img must be a WorkingCopy.
func withoutLettering(img *image.Gray) *image.Gray {
	low, high := greyRange(img)
	w, h := img.Rect.Dx(), img.Rect.Dy()
	// A stroke's edges are a fifth of the image's range of grey, and it is at most a fiftieth of the image wide.
	e := eraser{src: img.Pix, leastEdge: max((high-low)/5, 8), widest: max(w, h) / 50}

	// A stroke starts with a rise by leastEdge within two pixels. Few pixels have one, so a vector kernel looks for them.
	// eachRise compares n pixels from first on with those that lie two strides further, and visits those that rise.
	eachRise := func(first, n, stride int, visit func(x int)) {
		from := img.Pix[first:][:n]
		to := img.Pix[first+2*stride:][:n]
		for x := 0; x < n; x++ {
			x += simd.FirstRise(from[x:], to[x:], uint8(e.leastEdge))
			if x < n {
				visit(x)
			}
		}
	}
	// A stroke needs this many pixels after its start: for its rise, for its fall, and one more.
	const strokeRoom = 4
	// A rise before these positions, in its column or its row, lies within a stroke that has been erased.
	columnResume := make([]int, w)
	for y := range h {
		if w > strokeRoom {
			row := pixelLine{origin: y * w, stride: 1, length: w}
			rowResume := 0
			eachRise(y*w, w-strokeRoom, 1, func(x int) { e.eraseStroke(row, x, &rowResume) })
		}
		if y+strokeRoom < h {
			eachRise(y*w, w, w, func(x int) {
				column := pixelLine{origin: x, stride: w, length: h}
				e.eraseStroke(column, y, &columnResume[x])
			})
		}
	}
	if e.dst == nil {
		return img
	}
	return &image.Gray{Pix: e.dst, Stride: w, Rect: img.Rect}
}

// An eraser finds strokes in src, and paints over them in dst.
type eraser struct {
	src []uint8
	// dst is nil until a stroke is found. It then starts as a copy of src.
	dst []uint8
	// leastEdge is the number of grey levels by which a stroke must rise and fall.
	leastEdge int
	// widest is the width of the widest stroke, in pixels.
	widest int
}

// A pixelLine is a row or a column of an image: length pixels that lie stride apart, from the offset origin on.
type pixelLine struct{ origin, stride, length int }

// eraseStroke is given a rise at start. If a fall to about the same level soon follows, it replaces the pixels between
// with a straight ramp, and moves resume to the stroke's end. It ignores a rise before resume.
func (e *eraser) eraseStroke(line pixelLine, start int, resume *int) {
	if start < *resume {
		return
	}
	at := func(i int) int { return int(e.src[line.origin+i*line.stride]) }
	for end := start + 3; end < min(line.length-1, start+e.widest+4); end++ {
		fall := at(end-2) - at(end)
		if fall < e.leastEdge {
			continue
		}
		stillBright := at(end)-at(start) > e.leastEdge
		if stillBright {
			continue
		}
		// A soft edge goes on falling for one more pixel.
		if at(end+1) < at(end) {
			end++
		}
		if e.dst == nil {
			e.dst = slices.Clone(e.src)
		}
		for i := start + 1; i < end; i++ {
			ramp := at(start) + (at(end)-at(start))*(i-start)/(end-start)
			pixel := &e.dst[line.origin+i*line.stride]
			*pixel = min(*pixel, uint8(ramp))
		}
		*resume = end - 1
		return
	}
}
