package jpeg

import (
	"bytes"
	"errors"
	"image"
	stdjpeg "image/jpeg"

	"example.com/akin/dicomio/codec"
	"example.com/akin/dicomio/codec/internal/marker"
)

var chromaSamplings = map[image.YCbCrSubsampleRatio]sampling{
	image.YCbCrSubsampleRatio444: {h: 1, v: 1, hMax: 1, vMax: 1},
	image.YCbCrSubsampleRatio440: {h: 1, v: 1, hMax: 1, vMax: 2},
	image.YCbCrSubsampleRatio422: {h: 1, v: 1, hMax: 2, vMax: 1},
	image.YCbCrSubsampleRatio420: {h: 1, v: 1, hMax: 2, vMax: 2},
	image.YCbCrSubsampleRatio411: {h: 1, v: 1, hMax: 4, vMax: 1},
	image.YCbCrSubsampleRatio410: {h: 1, v: 1, hMax: 4, vMax: 2},
}

// decodeWithLibrary decodes an 8-bit stream with image/jpeg. It takes the planes
// as they are: the library calls them YCbCr whenever the stream does not say RGB.
func decodeWithLibrary(stream []byte, img *marker.Image) (*codec.Frame, error) {
	n := len(img.Components)
	if img.Precision != 8 || (n != 1 && n != 3) {
		return nil, codec.Unsupported("progressive JPEG with %d components of %d bits", n, img.Precision)
	}
	// The library allocates by the frame header, which a DNL segment may have overruled.
	config, err := stdjpeg.DecodeConfig(bytes.NewReader(stream))
	if err != nil {
		return nil, libraryError(err)
	}
	if config.Width != img.Width || config.Height != img.Height {
		return nil, codec.Unsupported("progressive JPEG with a DNL segment")
	}
	decoded, err := stdjpeg.Decode(bytes.NewReader(stream))
	if err != nil {
		return nil, libraryError(err)
	}

	frame := img.NewFrame(img.Width, img.Height)
	full := sampling{h: 1, v: 1, hMax: 1, vMax: 1}
	switch m := decoded.(type) {
	case *image.Gray:
		plane[uint8]{samples: m.Pix, step: 1, stride: m.Stride, sampling: full}.expand(frame, 0)
	case *image.RGBA:
		for c := range n {
			plane[uint8]{samples: m.Pix[c:], step: 4, stride: m.Stride, sampling: full}.expand(frame, c)
		}
	case *image.YCbCr:
		chroma := chromaSamplings[m.SubsampleRatio]
		plane[uint8]{samples: m.Y, step: 1, stride: m.YStride, sampling: full}.expand(frame, 0)
		plane[uint8]{samples: m.Cb, step: 1, stride: m.CStride, sampling: chroma}.expand(frame, 1)
		plane[uint8]{samples: m.Cr, step: 1, stride: m.CStride, sampling: chroma}.expand(frame, 2)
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
