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
// that shows detail, or else is stretched from its least value to its greatest.
// Padding is black. Any other frame becomes an [*image.RGBA].
//
// A positive minSide asks for a working image, which may be smaller where that saves work, as long as
// its longer side keeps minSide pixels. JPEG 2000 and most lossy JPEG make use of it. Lossless
// JPEG 2000 also leaves out bit-planes that are worth about a level of the result or less.
func (o *Object) Display(frame, minSide int) (image.Image, error) {
	return o.display(frame, minSide, math.MaxUint16)
}

// Reduced is the working image of [Object.Display], with a monochrome one reduced by area averaging
// to no side above the given one. That is done a row at a time, so the image is never held at full size.
func (o *Object) Reduced(frame, side int) (image.Image, error) {
	return o.withMappedPixels(func(o *Object) (image.Image, error) { return o.display(frame, side, side) })
}

// display renders a frame. It may decode at a size as small as minSide, and shrinks a monochrome result to maxSide.
func (o *Object) display(frame, minSide, maxSide int) (image.Image, error) {
	r, err := o.displayRaster(frame, minSide)
	if err != nil {
		return nil, err
	}
	if r.model != monochrome {
		img, err := o.displayColour(r)
		return img, cmp.Or(r.err, err)
	}
	g, err := o.greyscale(r, frame)
	if err != nil {
		return nil, err
	}
	// A reduced decode blends padding with its neighbours, and the blends would widen the stretch. Decode in full.
	if g.stretched && r.approximate && o.Has(tag.PixelPaddingValue) {
		return o.display(frame, 0, maxSide)
	}
	rows := simd.Rows{Size: image.Pt(r.width, r.height), Add: g.adder(r)}
	img := rows.Shrink(maxSide)
	return img, r.err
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

// eachValue calls f at least once with every stored value that occurs in the frame.
func (r *raster) eachValue(f func(float64)) {
	if r.row == nil {
		r.eachRow(func(_ int, values []float64) {
			for _, v := range values {
				f(v)
			}
		})
		return
	}
	var occurs [simd.Cells]bool
	for y := range r.height {
		cells := r.row(y)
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
	for cell, ok := range &occurs {
		if ok {
			f(r.value(uint64(cell)))
		}
	}
}
