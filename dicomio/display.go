package dicomio

import (
	"image"

	"github.com/suyashkumar/dicom/pkg/tag"
)

// Display decodes a frame, counted from 0, as a viewer would first show it.
//
// A monochrome frame becomes an [*image.Gray] in which higher is brighter, so that
// bone is white. It has been through the modality LUT and the first VOI LUT or window
// that shows detail, or else is stretched from its least value to its greatest.
// Padding is black. Any other frame becomes an [*image.RGBA].
//
// A positive minSide asks for a working image, which may be smaller where that saves work, as long as
// its longer side keeps so many pixels. JPEG 2000 and most lossy JPEG make use of it. Lossless
// JPEG 2000 also leaves out bit-planes that are worth about a level of the result or less.
func (o *Object) Display(frame, minSide int) (image.Image, error) {
	r, err := o.displayRaster(frame, minSide)
	if err != nil {
		return nil, err
	}
	if r.model != monochrome {
		return o.displayColour(r)
	}
	g, err := o.greyscale(r, frame)
	if err != nil {
		return nil, err
	}
	// Reducing blends padding into values that would widen the stretch.
	if g.stretched && r.approximate && o.Has(tag.PixelPaddingValue) {
		return o.Display(frame, 0)
	}
	img := image.NewGray(image.Rect(0, 0, r.width, r.height))
	if r.row == nil {
		r.eachRow(1, func(y int, values []float64) {
			for x, v := range values {
				img.Pix[y*img.Stride+x] = g.level(v)
			}
		})
		return img, nil
	}
	levels := g.table(r.cellFormat)
	if r.high != nil {
		lookUpPlanes(img.Pix, r.high, r.low, levels)
		return img, nil
	}
	for y := range r.height {
		lookUp(img.Pix[y*img.Stride:], r.row(y), levels)
	}
	return img, nil
}

// narrowCells is the number of different cells of up to 16 bits.
const narrowCells = 1 << 16

// table holds the level of every cell, so that a pixel costs one look-up.
func (g *greyscale) table(f cellFormat) *[narrowCells]uint8 {
	var levels [narrowCells]uint8
	distinct := 1 << (f.stored + f.shift)
	for cell := range distinct {
		levels[cell] = g.level(f.value(uint64(cell)))
	}
	// The bits above the value are ignored, or else mean the greatest value.
	repeat := 0
	if f.saturate && !f.signed {
		repeat = distinct - 1
	}
	for n := distinct; n < narrowCells; {
		n += copy(levels[n:], levels[repeat:n])
	}
	return &levels
}

// lookUp leaves a remainder, as the loops like it do: a slice that cannot become empty is cheaper to advance.
func lookUp(dst []uint8, cells []uint16, levels *[narrowCells]uint8) {
	for ; len(cells) > 8 && len(dst) > 8; dst, cells = dst[8:], cells[8:] {
		dst[0], dst[1], dst[2], dst[3] = levels[cells[0]], levels[cells[1]], levels[cells[2]], levels[cells[3]]
		dst[4], dst[5], dst[6], dst[7] = levels[cells[4]], levels[cells[5]], levels[cells[6]], levels[cells[7]]
	}
	for i, cell := range cells {
		dst[i] = levels[cell]
	}
}

// lookUpPlanes spares RLE the joining of its bytes, which would cost more than the look-up.
func lookUpPlanes(dst []uint8, high, low []byte, levels *[narrowCells]uint8) {
	level := func(i int) uint8 { return levels[int(high[i])<<8|int(low[i])] }
	for ; len(dst) > 8 && len(high) > 8 && len(low) > 8; dst, high, low = dst[8:], high[8:], low[8:] {
		dst[0], dst[1], dst[2], dst[3] = level(0), level(1), level(2), level(3)
		dst[4], dst[5], dst[6], dst[7] = level(4), level(5), level(6), level(7)
	}
	for i := range dst {
		dst[i] = level(i)
	}
}

// eachValue calls f at least once with every stored value that occurs in the frame.
func (r *raster) eachValue(f func(float64)) {
	if r.row == nil {
		r.eachRow(1, func(_ int, values []float64) {
			for _, v := range values {
				f(v)
			}
		})
		return
	}
	var occurs [narrowCells]bool
	for y := range r.height {
		cells := r.row(y)
		for ; len(cells) >= 4; cells = cells[4:] {
			occurs[cells[0]], occurs[cells[1]], occurs[cells[2]], occurs[cells[3]] = true, true, true, true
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
