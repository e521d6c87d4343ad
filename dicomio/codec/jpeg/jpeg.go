// Package jpeg decodes the Huffman-coded processes of ITU-T T.81 that DICOM
// uses: baseline, extended (8 and 12 bits), 8-bit progressive, and lossless
// (2 to 16 bits).
//
// The stream's frame header chooses the process, whatever the transfer syntax
// claims. Colour is never converted: the frame tells what the stream says of it.
package jpeg

import (
	"example.com/akin/dicomio/codec"
	"example.com/akin/dicomio/codec/internal/marker"
)

// Decode decodes one JPEG stream. The sequential DCT processes honour opts.MinSide, except for baseline
// colour in a single scan; each sample is then the mean of the 2×2, 4×4 or 8×8 that it stands for.
func Decode(stream []byte, opts codec.Options) (*codec.Frame, error) {
	img, err := marker.Parse(stream)
	if err != nil {
		return nil, err
	}
	if err := opts.CheckSize(img.Width, img.Height, len(img.Components)); err != nil {
		return nil, err
	}
	switch img.Process {
	case marker.SOF55:
		return nil, codec.Unsupported("a JPEG-LS stream where JPEG is expected")
	case marker.SOF3:
		// The colour stays unstated: lossless encoders mark whatever they are given as RGB.
		return decodeLossless(img)
	}
	frame, err := decodeDCT(stream, img, opts.MinSide)
	if err != nil {
		return nil, err
	}
	frame.Colour = statedColour(img)
	return frame, nil
}

// decodeDCT decodes the lossy processes, with image/jpeg where that serves and otherwise with this package's decoder.
func decodeDCT(stream []byte, img *marker.Image, minSide int) (*codec.Frame, error) {
	if img.Precision < 8 || img.Precision > 12 {
		return nil, codec.Unsupported("lossy JPEG with %d bits a sample", img.Precision)
	}
	// Each block takes at least a bit, and some component has at least a quarter of the pixels.
	blocks := (img.Width / 8) * (img.Height / 8)
	if err := img.CheckData(blocks / 4); err != nil {
		return nil, err
	}
	// Package image/jpeg cannot reduce, so it does not get a grey image that may be reduced.
	// It still gets colour, whose subsampled planes would become too coarse if they were reduced.
	mayReduce := minSide > 0 && len(img.Components) == 1
	switch {
	case img.Process == marker.SOF2:
		return decodeWithLibrary(stream, img)
	case img.Process == marker.SOF0 && len(img.Scans) == 1 && !mayReduce:
		frame, err := decodeWithLibrary(stream, img)
		if err == nil {
			return frame, nil
		}
		// Package image/jpeg refuses rare sampling factors and harmless departures from the standard. Try again here.
		minSide = 0
	}
	return decodeSequential(img, minSide)
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
