package radiograph

import (
	"image"
	"slices"

	"example.com/akin/internal/simd"
)

// fieldSide is the side of a square of the same area as a field's plane.
const fieldSide = 176

// A field is the exposed part of a radiograph, without lettering, collimation or blank borders.
type field struct {
	// pixels is the part at the resolution of the working copy.
	pixels *image.Gray
	// plane is the part reduced, with its contrast stretched.
	plane plane
	// aspect is width over height.
	aspect float64
}

// Field returns the exposed part of a working copy, without its lettering and with its contrast
// stretched. It is what signatures and cues are computed from, and what an encoder should be shown.
func Field(img *image.Gray) *image.Gray {
	img = exposed(img)
	low, high := greyRange(img)
	var level [256]uint8
	for v := range level {
		level[v] = uint8(min(max(255*(v-low)/max(high-low, 1), 0), 255))
	}
	out := WorkingCopy(img)
	for i, v := range out.Pix {
		out.Pix[i] = level[v]
	}
	return out
}

// exposed returns a copy of img's exposed part, which is never empty.
func exposed(img *image.Gray) *image.Gray {
	if img.Rect.Empty() {
		img = image.NewGray(image.Rect(0, 0, 1, 1))
	}
	img = WorkingCopy(img)
	eraseLettering(img)
	return img.SubImage(exposedArea(img)).(*image.Gray)
}

func findField(img *image.Gray) field {
	img = exposed(img)
	f := field{pixels: img, aspect: float64(img.Rect.Dx()) / float64(img.Rect.Dy())}
	w, h := sizeForArea(f.aspect, fieldSide)
	f.plane = simd.NewMatrix(h, w)
	low, high := greyRange(img)
	black, gain := float32(low), 1/float32(max(high-low, 1))
	areaMeans(img, w, h, func(y int, means []float32) {
		row := f.plane.Row(y)
		for x, mean := range means {
			row[x] = clamp((mean-black)*gain, 0, 1)
		}
	})
	return f
}

// A histogram counts pixels by grey level.
type histogram [256]int32

// trimmed returns the least and greatest level once the given number of pixels is dropped at each end.
func (h *histogram) trimmed(drop int) (low, high int) {
	for n := int(h[0]); n <= drop && low < 255; n += int(h[low]) {
		low++
	}
	high = 255
	for n := int(h[255]); n <= drop && high > low; n += int(h[high]) {
		high--
	}
	return low, high
}

// greyRange returns the 1st and 99th percentile of every other pixel in each direction.
func greyRange(img *image.Gray) (low, high int) {
	var h histogram
	n := 0
	for y := 0; y < img.Rect.Dy(); y += 2 {
		row := img.Pix[y*img.Stride:][:img.Rect.Dx()]
		for x := 0; x < len(row); x += 2 {
			h[row[x]]++
			n++
		}
	}
	return h.trimmed(n / 100)
}

// eraseLettering paints over burned-in text and side markers: strokes that are much brighter than
// both their sides, thin, and sharper than anatomy is.
func eraseLettering(img *image.Gray) {
	low, high := greyRange(img)
	step := max((high-low)/5, 8)
	w, h := img.Rect.Dx(), img.Rect.Dy()
	widest := max(w, h) / 50
	original := slices.Clone(img.Pix)
	for y := range h {
		eraseStrokes(img.Pix[y*img.Stride:], original[y*img.Stride:], w, 1, step, widest)
	}
	for x := range w {
		eraseStrokes(img.Pix[x:], original[x:], h, img.Stride, step, widest)
	}
}

// eraseStrokes finds, along a line of n pixels of src, each rise by step within two pixels that
// such a fall soon follows. It bridges them in dst.
func eraseStrokes(dst, src []uint8, n, stride, step, widest int) {
	at := func(i int) int { return int(src[i*stride]) }
	for start := 0; start+4 < n; start++ {
		if at(start+2)-at(start) < step {
			continue
		}
		for end := start + 3; end < min(n-1, start+widest+4); end++ {
			if at(end-2)-at(end) < step || at(end)-at(start) > step {
				continue
			}
			if at(end+1) < at(end) {
				end++
			}
			for i := start + 1; i < end; i++ {
				bridge := at(start) + (at(end)-at(start))*(i-start)/(end-start)
				dst[i*stride] = min(dst[i*stride], uint8(bridge))
			}
			start = end - 2
			break
		}
	}
}

// exposedArea leaves out the margins whose rows or columns are all but one grey, light or dark.
func exposedArea(img *image.Gray) image.Rectangle {
	const side = 128
	small := resize(img, side, side)
	low, high := greyRange(small)
	contrast := (high - low) / 12
	// Cutting one pair of margins can show that the other pair is blank too.
	area := small.Rect
	for range 2 {
		corner := small.Pix[small.PixOffset(area.Min.X, area.Min.Y):]
		top, bottom := busyLines(corner, area.Dy(), side, area.Dx(), 1, contrast)
		left, right := busyLines(corner, area.Dx(), 1, area.Dy(), side, contrast)
		area = image.Rect(left, top, right, bottom).Add(area.Min)
	}
	w, h := img.Rect.Dx(), img.Rect.Dy()
	return image.Rect(area.Min.X*w/side, area.Min.Y*h/side, (area.Max.X*w+side-1)/side, (area.Max.Y*h+side-1)/side)
}

// busyLines returns the span of the lines that vary by more than contrast. It overlooks a twentieth
// of a line at either extreme, and runs of fewer than five lines, such as a marker or a film's edge.
// If little is busy it returns all lines.
func busyLines(pix []uint8, lines, lineStride, length, stride, contrast int) (first, end int) {
	const shortestRun, shortestSpan = 5, 16
	run := 0
	for line := range lines {
		var h histogram
		for i := range length {
			h[pix[line*lineStride+i*stride]]++
		}
		if low, high := h.trimmed(length / 20); high-low <= contrast {
			run = 0
		} else if run++; run >= shortestRun {
			if end == 0 {
				first = line + 1 - run
			}
			end = line + 1
		}
	}
	if end-first < shortestSpan {
		return 0, lines
	}
	return first, end
}
