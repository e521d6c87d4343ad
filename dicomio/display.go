package dicomio

import (
	"cmp"
	"image"
	"math"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/internal/simd"
)

// Display decodes a frame, counted from 0, as a viewer would first show it.
//
// A monochrome frame becomes an [*image.Gray] in which higher is brighter, so that
// bone is white. It has been through the modality LUT and the first VOI LUT or window
// that shows detail, or else is stretched over its values, without any outliers.
// Padding is black, and so is what a display shutter hides. Any other frame becomes an [*image.RGBA].
//
// A positive minSide asks for a working image, which may be smaller where that saves work, as long as
// its longer side keeps minSide pixels. JPEG 2000 and most lossy JPEG make use of it. Lossless
// JPEG 2000 also leaves out bit-planes that are worth about a level of the result or less.
func (o *Object) Display(frame, minSide int) (image.Image, error) {
	rendering, err := o.display(frame, minSide, math.MaxUint16)
	return rendering.Image, err
}

// Reduced is the working image of [Object.Display], with a monochrome one reduced by area averaging
// to no side above the given one. That is done a row at a time, so the image is never held at full size.
func (o *Object) Reduced(frame, side int) (image.Image, error) {
	rendering, err := o.Render(frame, side)
	return rendering.Image, err
}

// A Rendering is a frame as it is displayed.
type Rendering struct {
	Image image.Image
	// Uncorrected is nil unless the frame has a shutter, outliers, absurd padding or a window that loses most of its
	// tones. It is then the frame without the correction for those, which identifies what was stored of it that way.
	Uncorrected image.Image
}

// Render is [Object.Reduced], and also tells whether the frame needed a correction.
func (o *Object) Render(frame, side int) (Rendering, error) {
	return o.withMappedPixels(func(o *Object) (Rendering, error) { return o.display(frame, side, side) })
}

// display renders a frame. It may decode at a size as small as minSide, and shrinks a monochrome result to maxSide.
func (o *Object) display(frame, minSide, maxSide int) (Rendering, error) {
	r, err := o.displayRaster(frame, minSide)
	if err != nil {
		return Rendering{}, err
	}
	defer r.release()
	if r.model != monochrome {
		img, err := o.displayColour(r)
		return Rendering{Image: img}, cmp.Or(r.err, err)
	}
	g, err := o.greyscale(r, frame)
	if err != nil {
		return Rendering{}, err
	}
	// A reduced decode blends padding with its neighbours, and the blends would widen the stretch. Decode in full.
	if g.stretched && r.approximate && o.Has(tag.PixelPaddingValue) {
		return o.display(frame, 0, maxSide)
	}
	plain := g.render(r, maxSide)
	corrected := o.corrected(g, r, frame)
	if corrected == nil {
		return Rendering{Image: plain}, r.err
	}
	// It blends outliers and what a shutter hides in the same way, and may have left out bits that the stretch shows.
	if corrected.stretched && r.approximate {
		full, err := o.display(frame, 0, maxSide)
		return Rendering{Image: full.Image, Uncorrected: plain}, err
	}
	img := corrected.render(r, maxSide)
	return Rendering{Image: img, Uncorrected: plain}, r.err
}

// render returns the levels of a frame, shrunk to no side above maxSide.
func (g *greyscale) render(r *raster, maxSide int) *image.Gray {
	rows := simd.Rows{Size: image.Pt(r.width, r.height), Add: g.adder(r)}
	if g.shutter != nil {
		rows.Add = g.shutter.blacken(rows.Add)
	}
	return rows.Shrink(maxSide)
}

// adder returns a function that adds the levels of a row to sums.
func (g *greyscale) adder(r *raster) func(y int, sums []uint16) {
	if r.row == nil {
		return func(y int, sums []uint16) {
			cell := r.cells(y)
			for x := range sums {
				sums[x] += uint16(g.level(r.value(cell(x))))
			}
		}
	}
	levels := simd.NewLevels(g.table(r.cellFormat))
	return func(y int, sums []uint16) { levels.Add(sums, r.row(y)) }
}

// table holds the level of every cell, so that a pixel costs one look-up.
func (g *greyscale) table(f cellFormat) *[simd.Cells]uint8 {
	var levels [simd.Cells]uint8
	distinct := 1 << (f.stored + f.shift)
	for cell := range distinct {
		levels[cell] = g.level(f.value(uint64(cell)))
	}
	// Fill the rest of the table. Bits above the value are ignored, so the levels repeat from the start.
	// If cells saturate, those bits mean the greatest value, so only the last level repeats.
	repeat := 0
	if f.saturate && !f.signed {
		repeat = distinct - 1
	}
	for n := distinct; n < simd.Cells; {
		n += copy(levels[n:], levels[repeat:n])
	}
	return &levels
}

// eachValue calls f at least once with every stored value that occurs in the frame, but not behind the shutter.
// The shutter may be nil.
func (r *raster) eachValue(s *shutter, f func(float64)) {
	wholeRow := []span{{first: 0, end: r.width}}
	visible := func(int) []span { return wholeRow }
	if s != nil {
		visible = s.visible
	}
	if r.row == nil {
		r.eachRow(func(y int, values []float64) {
			for _, open := range visible(y) {
				for _, v := range values[open.first:open.end] {
					f(v)
				}
			}
		})
		return
	}
	var occurs [simd.Cells]bool
	for y := range r.height {
		cells := r.row(y)
		for _, open := range visible(y) {
			markCells(&occurs, cells[open.first:open.end])
		}
	}
	for cell, ok := range &occurs {
		if ok {
			f(r.value(uint64(cell)))
		}
	}
}

// markCells notes that some cells occur.
func markCells(occurs *[simd.Cells]bool, cells []uint16) {
	for ; len(cells) >= 4; cells = cells[4:] {
		occurs[cells[0]] = true
		occurs[cells[1]] = true
		occurs[cells[2]] = true
		occurs[cells[3]] = true
	}
	for _, cell := range cells {
		occurs[cell] = true
	}
}
