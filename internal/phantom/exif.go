package phantom

import (
	"encoding/binary"
	"slices"
)

// WithOrientation returns a JPEG file with an EXIF segment that has nothing but the Orientation tag.
func WithOrientation(jpegFile []byte, orientation uint16) []byte {
	const (
		app1           = "\xff\xe1"
		orientationTag = 0x0112
		typeShort      = 3
	)
	// These are a big-endian TIFF header, and a directory with one entry that follows it at once.
	exif := []byte("Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01")
	exif = binary.BigEndian.AppendUint16(exif, orientationTag)
	exif = binary.BigEndian.AppendUint16(exif, typeShort)
	exif = binary.BigEndian.AppendUint32(exif, 1)
	exif = binary.BigEndian.AppendUint16(exif, orientation)
	// The value is padded to four bytes, and no further directory follows.
	exif = append(exif, 0, 0, 0, 0, 0, 0)

	length := binary.BigEndian.AppendUint16(nil, uint16(2+len(exif)))
	startMarker, rest := jpegFile[:2], jpegFile[2:]
	return slices.Concat(startMarker, []byte(app1), length, exif, rest)
}
