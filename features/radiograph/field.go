package radiograph

import (
	"image"

	"example.com/akin/internal/simd"
)

// fieldSide is the side of a square of the same area as a field's plane.
const fieldSide = 176

// A field is the exposed part of a radiograph, without lettering, collimation or blank borders.
type field struct {
	// pixels is the part at the resolution of the working copy. It is never empty.
	pixels *image.Gray
	// low and high are its greyRange.
	low, high int
}

func findField(img *image.Gray) *field {
	if img.Rect.Empty() {
		img = image.NewGray(image.Rect(0, 0, 1, 1))
	}
	img = withoutLettering(WorkingCopy(img))
	f := &field{pixels: img.SubImage(exposedArea(img)).(*image.Gray)}
	f.low, f.high = greyRange(f.pixels)
	return f
}

// Field returns the exposed part of the working copy, without its lettering and with its contrast
// stretched. It is what signatures and cues are computed from, and what an encoder should be shown.
func (v *View) Field() *image.Gray {
	f := v.field()
	var level [256]uint8
	for grey := range level {
		level[grey] = uint8(min(max(255*(grey-f.low)/max(f.high-f.low, 1), 0), 255))
	}
	out := simd.RowsOf(f.pixels).Shrink(WorkingSide) // a copy
	for i, grey := range out.Pix {
		out.Pix[i] = level[grey]
	}
	return out
}

// aspect is width over height.
func (f *field) aspect() float64 { return float64(f.pixels.Rect.Dx()) / float64(f.pixels.Rect.Dy()) }

// plane returns the field reduced, with its contrast stretched.
func (f *field) plane() plane {
	w, h := sizeForArea(f.aspect(), fieldSide)
	p := newPlane(new(simd.Matrix), h, w)
	black, gain := float32(f.low), 1/float32(max(f.high-f.low, 1))
	simd.RowsOf(f.pixels).AreaMeans(w, h, func(y int, means []float32) {
		row := p.Row(y)
		for x, mean := range means {
			row[x] = simd.Clamp((mean-black)*gain, 0, 1)
		}
	})
	return p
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
	// Neighbours are often equal, and would wait for each other in one histogram.
	var h [4]histogram
	width, height := img.Rect.Dx(), img.Rect.Dy()
	for y := 0; y < height; y += 2 {
		row := img.Pix[y*img.Stride:][:width]
		for ; len(row) > 8; row = row[8:] {
			h[0][row[0]]++
			h[1][row[2]]++
			h[2][row[4]]++
			h[3][row[6]]++
		}
		for x := 0; x < len(row); x += 2 {
			h[0][row[x]]++
		}
	}
	for level := range h[0] {
		h[0][level] += h[1][level] + h[2][level] + h[3][level]
	}
	return h[0].trimmed((width + 1) / 2 * ((height + 1) / 2) / 100)
}

// exposedArea leaves out the margins whose rows or columns are all but one grey, light or dark.
func exposedArea(img *image.Gray) image.Rectangle {
	const side = 128
	small := simd.RowsOf(img).Resize(side, side)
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
	busy := func(line int) bool {
		var h histogram
		for i := range length {
			h[pix[line*lineStride+i*stride]]++
		}
		low, high := h.trimmed(length / 20)
		return high-low > contrast
	}
	// margin counts the lines before the first run, from one end.
	margin := func(from, step int) int {
		for n, run := 0, 0; n < lines; n++ {
			if !busy(from + n*step) {
				run = 0
			} else if run++; run == shortestRun {
				return n + 1 - run
			}
		}
		return lines
	}
	first, end = margin(0, 1), lines-margin(lines-1, -1)
	if end-first < shortestSpan {
		return 0, lines
	}
	return first, end
}
