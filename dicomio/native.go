package dicomio

import (
	"cmp"
	"encoding/binary"
	"strings"
	"unsafe"

	"github.com/suyashkumar/dicom/pkg/tag"
	"golang.org/x/sys/cpu"

	"example.com/akin/dicomio/codec"
	"example.com/akin/internal/simd"
)

// native points r at a frame of uncompressed pixel data (PS3.5 8.1 and annex D).
func (o *Object) native(r *raster, data []byte, frame int) error {
	// Old devices packed 12-bit cells.
	if r.allocated%8 != 0 && r.allocated != 1 && r.allocated != 12 {
		return codec.Unsupported("cells of %d bits", r.allocated)
	}
	pixels := r.width * r.height
	size := cmp.Or(int(o.pixelsAtEnd), len(data)) // after ParseInPlace, the pixels are still in the file
	// holds reports whether the data is long enough for all frames, if each has this many cells.
	holds := func(cells int) bool { return 8*size/(cells*r.allocated) >= o.Frames() }
	cells := pixels * r.channels
	// A decompressor may leave the 422 label on pixels that it has brought to full size.
	subsampled := r.channels == 3 && strings.HasSuffix(o.photometric(), "_422") && !holds(cells)
	if subsampled {
		cells = 2 * (pixels + pixels%2)
	}
	if !holds(cells) {
		// The data may only seem short, because it is compressed in a way that is not supported.
		if err := checkSyntax(o.TransferSyntax); err != nil {
			return err
		}
		return codec.Malformed("the pixel data is cut short: %d bytes cannot hold %d frames of %d×%d×%d cells of %d bits",
			size, o.Frames(), r.width, r.height, r.channels, r.allocated)
	}
	first := frame * cells
	at := func(i int) uint64 { return cellAt(data, first+i, r.allocated) }
	switch {
	case o.mappedPixels != nil:
		r.useWords(wordsOf(o.mappedPixels))
	case o.pixelFile != nil:
		r.useFile(o.pixelFile, 2*first)
	case subsampled: // each pair of pixels is stored as Y, Y, Cb, Cr
		r.useCells(func(pixel, channel int) uint64 {
			if channel == 0 {
				return at(pixel/2*4 + pixel%2)
			}
			return at(pixel/2*4 + 1 + channel)
		})
	case r.channels > 1 && o.intOr(tag.PlanarConfiguration, 0) == 1:
		r.useCells(func(pixel, channel int) uint64 { return at(channel*pixels + pixel) })
	case r.allocated == 8:
		r.useBytes(data[first:])
	case r.allocated == 16:
		r.useWords(wordsOf(data[2*first:][:2*cells]))
	default:
		r.useCells(func(pixel, channel int) uint64 { return at(pixel*r.channels + channel) })
	}
	r.alignTo(o.intOr(tag.HighBit, 0))
	return nil
}

// useSegments points r at the byte planes that RLE decodes to.
func (r *raster) useSegments(segments [][]byte) {
	size := len(segments) / r.channels // the bytes in a cell, most significant first
	switch {
	case len(segments) == 1:
		r.useBytes(segments[0])
	case len(segments) == 2 && size == 2:
		r.useRows(func(row []uint16, y int) { simd.Weave(row, segments[0][y*r.width:], segments[1][y*r.width:]) })
	default:
		r.useCells(func(pixel, channel int) (cell uint64) {
			for _, segment := range segments[channel*size:][:size] {
				cell = cell<<8 | uint64(segment[pixel])
			}
			return cell
		})
	}
}

// useWords points r at interleaved cells of 16 bits.
func (r *raster) useWords(cells []uint16) {
	length := r.width * r.channels
	r.row = func(y int) []uint16 { return cells[y*length:][:length] }
}

// useBytes points r at interleaved cells of 8 bits.
func (r *raster) useBytes(cells []byte) {
	zeros := make([]byte, r.width*r.channels)
	r.useRows(func(row []uint16, y int) { simd.Weave(row, zeros, cells[y*len(row):]) })
}

// useRows points r at a function that fills a row. All rows share one buffer.
func (r *raster) useRows(fill func(row []uint16, y int)) {
	row := make([]uint16, r.width*r.channels)
	r.row = func(y int) []uint16 {
		fill(row, y)
		return row
	}
}

// useCells points r at a function that reads one cell. It is slow, but suits any layout.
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
	start := i * bits / 8
	skip := i * bits % 8
	size := (skip + bits + 7) / 8
	return uintAt(data[start:], size) >> skip & (1<<bits - 1)
}

// wordsOf reads little-endian words. On a little-endian processor the result shares the memory of data.
func wordsOf(data []byte) []uint16 {
	if !cpu.IsBigEndian {
		return unsafe.Slice((*uint16)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/2)
	}
	words := make([]uint16, len(data)/2)
	_, _ = binary.Decode(data, binary.LittleEndian, words) // they fit
	return words
}
