//go:build !linux

package dicomio

// withMappedPixels calls decode with the object. Only on Linux are its pixels mapped into memory meanwhile.
func (o *Object) withMappedPixels(decode func(*Object) (Rendering, error)) (Rendering, error) {
	return decode(o)
}
