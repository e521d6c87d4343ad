package dicomio

import (
	"cmp"
	"encoding/binary"
	"strings"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio/codec"
)

// native points r at a frame of uncompressed pixel data (PS3.5 8.1 and annex D).
func (o *Object) native(r *raster, data []byte, frame int) error {
	// Old devices packed 12-bit cells.
	if r.allocated%8 != 0 && r.allocated != 1 && r.allocated != 12 {
		return codec.Unsupported("cells of %d bits", r.allocated)
	}
	pixels := r.width * r.height
	holds := func(cells int) bool { return 8*len(data)/(cells*r.allocated) >= o.Frames() }
	cells := pixels * r.channels
	// A decompressor may leave the 422 label on pixels that it has brought to full size.
	subsampled := r.channels == 3 && strings.HasSuffix(o.photometric(), "_422") && !holds(cells)
	if subsampled {
		cells = 2 * (pixels + pixels%2)
	}
	if !holds(cells) {
		return cmp.Or(checkSyntax(o.TransferSyntax),
			codec.Malformed("the pixel data is cut short: %d bytes cannot hold %d frames of %d×%d×%d cells of %d bits",
				len(data), o.Frames(), r.width, r.height, r.channels, r.allocated))
	}
	first := frame * cells
	at := func(i int) uint64 { return cellAt(data, first+i, r.allocated) }
	switch {
	case subsampled: // Y Y Cb Cr
		r.useCells(func(pixel, channel int) uint64 {
			if channel == 0 {
				return at(pixel/2*4 + pixel%2)
			}
			return at(pixel/2*4 + 1 + channel)
		})
	case r.channels > 1 && o.intOr(tag.PlanarConfiguration, 0) == 1:
		r.useCells(func(pixel, channel int) uint64 { return at(channel*pixels + pixel) })
	case r.allocated == 8:
		r.useRows(func(row []uint16, y int) { widen(row, data[first+y*len(row):]) })
	case r.allocated == 16:
		r.useRows(func(row []uint16, y int) { readWords(row, data[2*(first+y*len(row)):]) })
	default:
		r.useCells(func(pixel, channel int) uint64 { return at(pixel*r.channels + channel) })
	}
	r.alignTo(o.intOr(tag.HighBit, 0))
	return nil
}

// useSegments points r at the byte planes that RLE decodes to.
func (r *raster) useSegments(segments [][]byte) {
	size := len(segments) / r.channels
	switch {
	case len(segments) == 1:
		r.useRows(func(row []uint16, y int) { widen(row, segments[0][y*r.width:]) })
	case len(segments) == 2 && size == 2:
		r.high, r.low = segments[0], segments[1]
		r.useRows(func(row []uint16, y int) { weave(row, r.high[y*r.width:], r.low[y*r.width:]) })
	default:
		r.useCells(func(pixel, channel int) (cell uint64) {
			for _, segment := range segments[channel*size:][:size] {
				cell = cell<<8 | uint64(segment[pixel])
			}
			return cell
		})
	}
}

func (r *raster) useRows(fill func(row []uint16, y int)) {
	row := make([]uint16, r.width*r.channels)
	r.row = func(y int) []uint16 {
		fill(row, y)
		return row
	}
}

// useCells is the slow way that suits any layout.
func (r *raster) useCells(cell func(pixel, channel int) uint64) {
	if r.allocated > 16 {
		r.cell = cell
		return
	}
	r.useRows(func(row []uint16, y int) {
		for x := range r.width {
			for channel := range r.channels {
				row[x*r.channels+channel] = uint16(cell(y*r.width+x, channel))
			}
		}
	})
}

// cellAt reads the i-th cell. Cells are packed from the least significant bit up.
func cellAt(data []byte, i, bits int) uint64 {
	start, skip := i*bits/8, i*bits%8
	return uintAt(data[start:], (skip+bits+7)/8) >> skip & (1<<bits - 1)
}

func widen(dst []uint16, src []byte) {
	for i, b := range src[:len(dst)] {
		dst[i] = uint16(b)
	}
}

func readWords(dst []uint16, src []byte) {
	for ; len(dst) > 4 && len(src) > 8; dst, src = dst[4:], src[8:] {
		v := binary.LittleEndian.Uint64(src)
		dst[0], dst[1], dst[2], dst[3] = uint16(v), uint16(v>>16), uint16(v>>32), uint16(v>>48) // one store
	}
	for i := range dst {
		dst[i] = binary.LittleEndian.Uint16(src[2*i:])
	}
}

// weave joins high and low bytes.
func weave(dst []uint16, high, low []byte) {
	high, low = high[:len(dst)], low[:len(dst)]
	for i := range dst {
		dst[i] = uint16(high[i])<<8 | uint16(low[i])
	}
}
