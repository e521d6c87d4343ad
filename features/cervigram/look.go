package cervigram

import (
	"image"

	"example.com/akin/features/cervigram/internal/plane"
	"example.com/akin/internal/simd"
)

// KeyLength is the number of bytes in a Key.
const KeyLength = 256

// A Key is the overall look of a photograph, marked or not. Keys are compared by
// the sum of absolute differences, and only within one Version.
type Key [KeyLength]byte

// Look returns the key of a working copy: the Appearance of the whole and of the
// middle, and the mean colour of each cell of an 8×6 grid.
func Look(working image.Image) Key {
	const gridColumns, gridRows = 8, 6
	s := NewSurface(working)
	key := make([]byte, 0, KeyLength)
	for _, part := range []image.Rectangle{s.photo.L.Bounds(), s.photo.L.Middle()} {
		a := s.appearance(s.photo.Matte.Where(part))
		key = append(key, a.Colour[:relativeLightnessAt]...)
		key = append(key, a.Texture[:]...)
	}
	matteShare := s.photo.Matte.Resize(gridColumns, gridRows)
	for _, channel := range []plane.Plane{s.photo.L, s.photo.A, s.photo.B} {
		means := channel.Times(s.photo.Matte).Resize(gridColumns, gridRows).Over(matteShare)
		for _, v := range means.Pix {
			// The grid changes as the camera moves, so it is halved and counts for less than the distributions.
			key = append(key, plane.Byte(128+v/2))
		}
	}
	return Key(key)
}

// Distance returns the sum of absolute differences between two keys.
func (k *Key) Distance(other *Key) int {
	var d [1]uint32
	simd.ByteDistances(d[:], k, []Key{*other})
	return int(d[0])
}
