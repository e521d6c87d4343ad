// Package jpegls decodes JPEG-LS (ITU-T T.87), lossless and near-lossless, with
// 2 to 16 bits a sample and in every interleave mode.
//
// Where the processor has AVX2, assembly decodes the scans that have the default
// RESET and are not interleaved by sample.
//
// Mapping tables, subsampled components, sides above 65535 and HP's colour
// transforms are refused as unsupported. DICOM has no use for them.
package jpegls

import (
	"example.com/akin/dicomio/codec"
	"example.com/akin/dicomio/codec/internal/marker"
)

// Decode decodes one JPEG-LS stream, always at full size.
func Decode(stream []byte, opts codec.Options) (*codec.Frame, error) {
	return decodeWith(fastestDecoder, stream, opts)
}

// decodeWith is [Decode] with a choice of line decoder, so that tests can compare the assembly with plain Go.
func decodeWith(choose chooser, stream []byte, opts codec.Options) (*codec.Frame, error) {
	img, err := marker.Parse(stream)
	if err != nil {
		return nil, err
	}
	if img.Process != marker.SOF55 {
		return nil, codec.Unsupported("a JPEG stream where JPEG-LS is expected")
	}
	if img.Subsampled() {
		return nil, codec.Unsupported("JPEG-LS with subsampled components")
	}
	var preset parameters
	scans := make([]parameters, len(img.Scans))
	for i, scan := range img.Scans {
		if err := preset.read(scan.Setup); err != nil {
			return nil, err
		}
		scans[i], err = preset.forScan(&scan, img.Precision)
		if err != nil {
			return nil, err
		}
	}
	if err := opts.CheckSize(img.Width, img.Height, len(img.Components)); err != nil {
		return nil, err
	}
	// Each line takes at least one bit, which can be a run of its whole length.
	if err := img.CheckData(img.Height); err != nil {
		return nil, err
	}
	frame := img.NewFrame(img.Width, img.Height)
	for i, scan := range img.Scans {
		if err := decodeScan(&scan, scans[i], frame, choose); err != nil {
			return nil, err
		}
	}
	return frame, nil
}
