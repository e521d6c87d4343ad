//go:build !linux

package dicomio

import "image"

// withMappedPixels calls decode with the object. Only on Linux are its pixels mapped into memory meanwhile.
func (o *Object) withMappedPixels(decode func(*Object) (image.Image, error)) (image.Image, error) {
	return decode(o)
}
