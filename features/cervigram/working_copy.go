package cervigram

import (
	"image"

	"example.com/akin/features/cervigram/internal/plane"
)

// WorkingSide is the longest side of a working copy.
const WorkingSide = 768

// WorkingCopy reduces a photograph, by area averaging, to a long side of at most
// WorkingSide. The result is a new opaque image with its origin at (0, 0).
func WorkingCopy(img image.Image) *image.RGBA {
	return plane.Resample(img, WorkingSize(img.Bounds().Size()))
}

// WorkingSize returns the size of the working copy of an image of the given size.
func WorkingSize(original image.Point) image.Point {
	if max(original.X, original.Y) <= WorkingSide {
		return original
	}
	return plane.Fit(original, WorkingSide)
}

// isWorkingCopyOf reports whether an image of some size has the shape of an original, to within a pixel.
func isWorkingCopyOf(size, original image.Point) bool {
	if size.X <= 0 || size.Y <= 0 {
		return false
	}
	expected := plane.Fit(original, max(size.X, size.Y))
	off := expected.Sub(size)
	return max(off.X, -off.X, off.Y, -off.Y) <= 1
}
