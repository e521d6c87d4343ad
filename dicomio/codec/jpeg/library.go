package jpeg

import (
	"bytes"
	"errors"
	"image"
	stdjpeg "image/jpeg"

	"example.com/akin/dicomio/codec"
	"example.com/akin/dicomio/codec/internal/marker"
)

// decodeWithLibrary decodes an 8-bit stream with image/jpeg. It takes the planes
// as they are: the library calls them YCbCr whenever the stream does not say RGB.
func decodeWithLibrary(stream []byte, img *marker.Image) (*codec.Frame, error) {
	n := len(img.Components)
	if img.Precision != 8 || n != 1 && n != 3 {
		return nil, codec.Unsupported("progressive JPEG with %d components of %d bits", n, img.Precision)
	}
	// The library finds segments in its own way, so the size that was checked must be the size that it sees.
	config, err := stdjpeg.DecodeConfig(bytes.NewReader(stream))
	if err != nil {
		return nil, libraryError(err)
	}
	if config.Width != img.Width || config.Height != img.Height {
		return nil, codec.Unsupported("progressive JPEG whose size is not that of its frame header")
	}
	decoded, err := stdjpeg.Decode(bytes.NewReader(stream))
	if err != nil {
		return nil, libraryError(err)
	}

	frame := img.NewFrame(img.Width, img.Height)
	full := sampling{1, 1, 1, 1}
	switch m := decoded.(type) {
	case *image.Gray:
		plane[uint8]{m.Pix, 1, m.Stride, full}.expand(frame, 0)
	case *image.RGBA:
		for c := range n {
			plane[uint8]{m.Pix[c:], 4, m.Stride, full}.expand(frame, c)
		}
	case *image.YCbCr:
		strides := [3]int{m.YStride, m.CStride, m.CStride}
		for c, samples := range [][]uint8{m.Y, m.Cb, m.Cr}[:n] {
			plane[uint8]{samples, 1, strides[c], samplingOf(img, c)}.expand(frame, c)
		}
	default:
		return nil, codec.Unsupported("JPEG that decodes to %T", m)
	}
	return frame, nil
}

func libraryError(err error) error {
	if cause, ok := errors.AsType[stdjpeg.UnsupportedError](err); ok {
		return codec.Unsupported("JPEG feature: %s", string(cause))
	}
	return codec.Malformed("JPEG stream: %v", err)
}
