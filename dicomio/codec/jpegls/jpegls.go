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
	"bytes"

	"example.com/akin/dicomio/codec"
	"example.com/akin/dicomio/codec/internal/marker"
)

// Decode decodes one JPEG-LS stream, always at full size.
func Decode(stream []byte, opts codec.Options) (*codec.Frame, error) {
	return decodeWith(fastestDecoder, stream, opts)
}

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
		if scans[i], err = preset.forScan(&scan, img.Precision); err != nil {
			return nil, err
		}
	}
	if err := opts.CheckSize(img.Width, img.Height, len(img.Components)); err != nil {
		return nil, err
	}
	if err := img.CheckData(img.Height); err != nil { // A line can be a run of one bit.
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

// The kinds of LSE segment (T.87 C.2.4.1).
const (
	lsePreset   = 1
	lseOversize = 4
)

// read takes the preset coding parameters from the segments before a scan.
func (p *parameters) read(setup []marker.Segment) error {
	for _, s := range setup {
		b := s.Body
		switch {
		case s.Code == marker.APP8 && len(b) == 5 && bytes.HasPrefix(b, []byte("mrfx")) && b[4] != 0:
			return codec.Unsupported("JPEG-LS with HP colour transform %d", b[4])
		case s.Code != marker.LSE:
		case len(b) == 0 || b[0] == lsePreset && len(b) != 11:
			return codec.Malformed("a JPEG-LS LSE segment has %d bytes", len(b))
		case b[0] == lsePreset:
			field := func(i int) int { return marker.Uint(b[1+2*i:][:2]) }
			*p = parameters{maxVal: field(0), thresholds: [3]int{field(1), field(2), field(3)}, reset: field(4)}
		case b[0] >= lseOversize:
			return codec.Unsupported("JPEG-LS with an LSE segment of kind %d", b[0])
		}
	}
	return nil
}
