package radiograph

import (
	"image"

	"example.com/akin/internal/simd"
)

// fieldSide sets the size to which a field is reduced: its plane has the area of a square with this side.
const fieldSide = 176

// A field is the exposed part of a radiograph, without lettering, collimation or blank borders.
type field struct {
	// pixels is the part at the resolution of the working copy. It is never empty.
	pixels *image.Gray
	// low and high are its greyRange.
	low, high int
}

// findField finds the exposed field of an image. An image with no pixels counts as one black pixel.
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
	contrast := max(f.high-f.low, 1)
	var stretched [256]uint8
	for grey := range stretched {
		level := 255 * (grey - f.low) / contrast
		stretched[grey] = uint8(min(max(level, 0), 255))
	}
	// The field is never larger than WorkingSide, so Shrink only copies it.
	out := simd.RowsOf(f.pixels).Shrink(WorkingSide)
	for i, grey := range out.Pix {
		out.Pix[i] = stretched[grey]
	}
	return out
}

// aspect returns the field's width over its height.
func (f *field) aspect() float64 { return float64(f.pixels.Rect.Dx()) / float64(f.pixels.Rect.Dy()) }

// plane returns the field reduced, with its contrast stretched.
func (f *field) plane() plane {
	w, h := sizeForArea(f.aspect(), fieldSide)
	p := newPlane(new(simd.Matrix), h, w)
	black := float32(f.low)
	gain := 1 / float32(max(f.high-f.low, 1))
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
	// darker counts the pixels at or below low, and lighter those at or above high.
	darker := int(h[0])
	for darker <= drop && low < 255 {
		low++
		darker += int(h[low])
	}
	high = 255
	lighter := int(h[255])
	for lighter <= drop && high > low {
		high--
		lighter += int(h[high])
	}
	return low, high
}

// greyRange returns the 1st and 99th percentile of every other pixel in each direction.
func greyRange(img *image.Gray) (low, high int) {
	// Neighbouring pixels are often equal, and the processor cannot overlap two increments of one counter.
	// So the pixels go to four histograms in turn, which are added up afterwards.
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
	counted := ((width + 1) / 2) * ((height + 1) / 2)
	return h[0].trimmed(counted / 100)
}

// exposedArea leaves out the margins whose rows or columns are nearly all one grey, light or dark.
func exposedArea(img *image.Gray) image.Rectangle {
	// The margins are looked for in a square copy with this side.
	const side = 128
	small := simd.RowsOf(img).Resize(side, side)
	low, high := greyRange(small)
	// A line is blank unless it varies by more than a twelfth of the image's range.
	contrast := (high - low) / 12
	// Cutting one pair of margins can show that the other pair is blank too, so there are two rounds.
	area := small.Rect
	for range 2 {
		pix := small.Pix[small.PixOffset(area.Min.X, area.Min.Y):]
		rows := lines{pix: pix, count: area.Dy(), lineStride: side, length: area.Dx(), pixelStride: 1}
		columns := lines{pix: pix, count: area.Dx(), lineStride: 1, length: area.Dy(), pixelStride: side}
		top, bottom := rows.exposedSpan(contrast)
		left, right := columns.exposedSpan(contrast)
		area = image.Rect(left, top, right, bottom).Add(area.Min)
	}
	// The area is scaled back to the image, rounding outwards.
	w, h := img.Rect.Dx(), img.Rect.Dy()
	left, top := area.Min.X*w/side, area.Min.Y*h/side
	right, bottom := (area.Max.X*w+side-1)/side, (area.Max.Y*h+side-1)/side
	return image.Rect(left, top, right, bottom)
}

// lines are the rows or the columns of a part of an image.
type lines struct {
	pix []uint8
	// There are count lines, which start lineStride apart in pix.
	count, lineStride int
	// Each has length pixels, which lie pixelStride apart.
	length, pixelStride int
}

// exposedSpan returns the range of lines that is left without the blank margin at either end.
// If that would leave very few, it returns all the lines.
func (l *lines) exposedSpan(contrast int) (first, end int) {
	const shortestSpan = 16
	first = l.margin(0, +1, contrast)
	end = l.count - l.margin(l.count-1, -1, contrast)
	if end-first < shortestSpan {
		return 0, l.count
	}
	return first, end
}

// margin counts the lines, from one end and in the direction step, before the first run of lines that vary.
// It overlooks a short run, such as a marker or a film's edge.
func (l *lines) margin(from, step, contrast int) int {
	const shortestRun = 5
	run := 0
	for n := range l.count {
		if !l.varies(from+n*step, contrast) {
			run = 0
			continue
		}
		run++
		if run == shortestRun {
			return n + 1 - run
		}
	}
	return l.count
}

// varies reports whether the grey levels of a line span more than contrast, apart from its darkest and its lightest
// twentieth.
func (l *lines) varies(line, contrast int) bool {
	pix := l.pix[line*l.lineStride:]
	stride := l.pixelStride
	var h histogram
	for i := range l.length {
		h[pix[i*stride]]++
	}
	low, high := h.trimmed(l.length / 20)
	return high-low > contrast
}
