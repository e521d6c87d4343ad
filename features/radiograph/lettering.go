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
	e := eraser{src: img.Pix, step: max((high-low)/5, 8), widest: max(w, h) / 50}
	// A stroke starts with a rise by step within two pixels. Few pixels have one, and vectors find them.
	rises := func(first, n, stride int, visit func(int)) {
		from, to := img.Pix[first:][:n], img.Pix[first+2*stride:][:n]
		for i := 0; i < n; i++ {
			if i += simd.FirstRise(from[i:], to[i:], uint8(e.step)); i < n {
				visit(i)
			}
		}
	}
	resumeAt := make([]int, w)
	for y := range h {
		if resume := 0; w > 4 {
			rises(y*w, w-4, 1, func(x int) { e.bridge(y*w, 1, w, x, &resume) })
		}
		if y+4 < h {
			rises(y*w, w, w, func(x int) { e.bridge(x, w, h, y, &resumeAt[x]) })
		}
	}
	if e.dst == nil {
		return img
	}
	return &image.Gray{Pix: e.dst, Stride: w, Rect: img.Rect}
}

type eraser struct {
	src, dst     []uint8 // dst is nil until a stroke is found
	step, widest int
}

// bridge takes a rise at start, on the line of n pixels that begins at origin. If a like fall soon follows,
// it joins their feet in dst. It passes over a rise before resume, which lies within the last stroke.
func (e *eraser) bridge(origin, stride, n, start int, resume *int) {
	if start < *resume {
		return
	}
	at := func(i int) int { return int(e.src[origin+i*stride]) }
	for end := start + 3; end < min(n-1, start+e.widest+4); end++ {
		if at(end-2)-at(end) < e.step || at(end)-at(start) > e.step {
			continue
		}
		if at(end+1) < at(end) {
			end++
		}
		if e.dst == nil {
			e.dst = slices.Clone(e.src)
		}
		for i := start + 1; i < end; i++ {
			pixel := &e.dst[origin+i*stride]
			*pixel = min(*pixel, uint8(at(start)+(at(end)-at(start))*(i-start)/(end-start)))
		}
		*resume = end - 1
		return
	}
}
