package jpeg2000

import (
	"image"

	"example.com/akin/dicomio/codec/jpeg2000/internal/block"
	"example.com/akin/dicomio/codec/jpeg2000/internal/wavelet"
)

// bandRows yields the rows of a sub-band, decoding one row of code-blocks at a time.
type bandRows[T wavelet.Sample] struct {
	subband
	decoder     *decoder
	resolution  *resolution
	orientation block.Orientation
	planes      int     // the number of magnitude bit-planes
	lowestPlane int     // the last bit-plane to decode
	roiShift    int     // by which a region of interest was scaled up
	step        float32 // the quantisation step
	dequantise  func(dst []T, src []block.Coefficient, step float32)

	strip  []T // the samples of one row of code-blocks
	unread []T // the rows of strip that Next has not yet returned
	y      int // the first row that is not yet decoded
}

// Next implements [wavelet.Rows]. It leaves a failure in the decoder.
func (b *bandRows[T]) Next() []T {
	if b.bounds.Empty() {
		return nil
	}
	if len(b.unread) == 0 {
		b.decodeStrip()
	}
	row := b.unread[:b.bounds.Dx()]
	b.unread = b.unread[len(row):]
	return row
}

// decodeStrip decodes the next row of code-blocks into strip. A block that has no data is zero.
func (b *bandRows[T]) decodeStrip() {
	d := b.decoder
	width := b.bounds.Dx()
	grid := cover(b.bounds, b.blockSize)
	var area image.Rectangle
	for index := image.Pt(grid.Min.X, b.y>>b.blockSize.Y); index.X < grid.Max.X; index.X++ {
		area = cell(index, b.blockSize).Intersect(b.bounds)
		dst := b.strip[area.Min.X-b.bounds.Min.X:]
		var samples []block.Coefficient
		var stride int
		cb := b.resolution.block(b.orientation, b.subband, index)
		if cb != nil && cb.hasData && d.err == nil {
			style := b.resolution.blockStyle
			samples, stride, d.err = d.blocks.Decode(&block.Block{
				Width:       area.Dx(),
				Height:      area.Dy(),
				Orientation: b.orientation,
				Style:       style,
				Planes:      b.planes + b.roiShift,
				Skipped:     int(cb.zeroPlanes),
				LowestPlane: b.lowestPlane,
				Segments:    d.gather(cb, style),
			})
		}
		if b.roiShift > 0 {
			lowerRegion(samples, b.roiShift)
		}
		for y := range area.Dy() {
			row := dst[y*width:][:area.Dx()]
			if samples == nil {
				clear(row)
			} else {
				b.dequantise(row, samples[y*stride:], b.step)
			}
		}
	}
	b.y = area.Max.Y
	b.unread = b.strip[:area.Dy()*width]
}

const signBit = 1 << 31

// lowerRegion undoes the scaling of a region of interest (H.1).
func lowerRegion(samples []block.Coefficient, shift int) {
	for i, v := range samples {
		magnitude := v &^ signBit
		lowered := magnitude >> shift
		if lowered > 1 {
			if lowered<<shift != magnitude { // keep the midpoint
				lowered |= 1
			}
			samples[i] = v&signBit | lowered
		}
	}
}
