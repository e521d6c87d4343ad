package box

import (
	"encoding/binary"
	"image"
	"math"

	"example.com/akin/features/radiograph"
	"example.com/akin/internal/simd"
)

// miniatureArea is the most pixels that a miniature has. A stored one then fills one and a half of SQLite's pages.
const miniatureArea = 78 * 78

// Miniature reduces a working copy to the small picture in which a search first looks for the place.
func Miniature(workingCopy *image.Gray) *image.Gray {
	if workingCopy.Rect.Empty() {
		return image.NewGray(image.Rect(0, 0, 1, 1))
	}
	width, height := float64(workingCopy.Rect.Dx()), float64(workingCopy.Rect.Dy())
	scale := min(1, math.Sqrt(miniatureArea/(width*height)))
	// Without this, a side that should come to a whole number could be rounded down to the one below.
	const roundingError = 1e-9
	columns := max(1, int(width*scale+roundingError))
	rows := max(1, int(height*scale+roundingError))
	return simd.RowsOf(workingCopy).Resize(columns, rows)
}

// widthLen is the number of bytes in which an encoded miniature states its width.
const widthLen = 2

// EncodeMiniature returns the form in which a [Miniature] is stored: its width, and then its pixels.
func EncodeMiniature(miniature *image.Gray) []byte {
	encoded := binary.BigEndian.AppendUint16(nil, uint16(miniature.Rect.Dx()))
	return append(encoded, miniature.Pix...)
}

// DecodeMiniature returns a miniature that shares the memory of encoded, or nil if that is not a miniature.
func DecodeMiniature(encoded []byte) *image.Gray {
	if len(encoded) <= widthLen {
		return nil
	}
	width := int(binary.BigEndian.Uint16(encoded))
	pixels := encoded[widthLen:]
	if width == 0 || len(pixels)%width != 0 {
		return nil
	}
	height := len(pixels) / width
	if max(width, height) > radiograph.WorkingSide {
		return nil
	}
	return &image.Gray{Pix: pixels, Stride: width, Rect: image.Rect(0, 0, width, height)}
}
