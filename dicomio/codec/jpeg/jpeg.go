// Package jpeg decodes the Huffman-coded processes of ITU-T T.81 that DICOM
// uses: baseline, extended (8 and 12 bits), 8-bit progressive, and lossless
// (2 to 16 bits).
//
// The stream's frame header chooses the process, whatever the transfer syntax
// claims. Colour is never converted: the frame tells what the stream says of it.
package jpeg

import (
	"bytes"

	"example.com/akin/dicomio/codec"
	"example.com/akin/dicomio/codec/internal/entropy"
	"example.com/akin/dicomio/codec/internal/marker"
)

// Decode decodes one JPEG stream. The extended process honours opts.MinSide, and so does
// baseline in grey; each sample is then the mean of the 2×2, 4×4 or 8×8 that it stands for.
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

func decodeDCT(stream []byte, img *marker.Image, minSide int) (*codec.Frame, error) {
	if img.Precision < 8 || img.Precision > 12 {
		return nil, codec.Unsupported("lossy JPEG with %d bits a sample", img.Precision)
	}
	// Each block takes at least a bit, and some component has at least a quarter of the pixels.
	if err := img.CheckData(img.Width / 8 * (img.Height / 8) / 4); err != nil {
		return nil, err
	}
	// image/jpeg cannot reduce. It still takes colour, whose subsampled planes would become too coarse.
	mayReduce := minSide > 0 && len(img.Components) == 1
	switch {
	case img.Process == marker.SOF2:
		return decodeWithLibrary(stream, img)
	case img.Process == marker.SOF0 && len(img.Scans) == 1 && !mayReduce:
		if frame, err := decodeWithLibrary(stream, img); err == nil {
			return frame, nil
		}
		// image/jpeg refuses rare sampling factors and harmless departures from the standard.
		minSide = 0
	}
	return decodeSequential(img, minSide)
}

// statedColour reads the colour model from the JFIF and Adobe segments and the
// component IDs, or else from subsampling, which no encoder applies
// to RGB unasked. Signs that contradict each other state nothing.
func statedColour(img *marker.Image) codec.Colour {
	c := img.Components
	if len(c) != 3 {
		return codec.ColourUnstated
	}
	rgb, ycc := c[0].ID == 'R' && c[1].ID == 'G' && c[2].ID == 'B', false
	for _, s := range img.Scans[0].Setup {
		switch {
		case s.Code == marker.APP0 && bytes.HasPrefix(s.Body, []byte("JFIF\x00")):
			ycc = true
		case s.Code == marker.APP14 && bytes.HasPrefix(s.Body, []byte("Adobe")) && len(s.Body) >= 12:
			transform := s.Body[11]
			rgb, ycc = rgb || transform == 0, ycc || transform == 1
		}
	}
	switch {
	case rgb && !ycc:
		return codec.ColourRGB
	case !rgb && (ycc || c[0].H*c[0].V > c[1].H*c[1].V):
		return codec.ColourYCbCr
	}
	return codec.ColourUnstated
}

// decoder holds what lasts from one scan to the next.
type decoder struct {
	img     *marker.Image
	huffman [2][4]*huffmanSpec // by class and destination
	quant   [4]*[64]uint16     // in zigzag order
	bits    entropy.Reader
}

// eachScan calls decode for each scan, with its tables installed and its data ready.
func (d *decoder) eachScan(decode func(*marker.Scan) error) error {
	for _, scan := range d.img.Scans {
		for _, s := range scan.Setup {
			var err error
			switch {
			case s.Code == marker.DHT:
				err = d.defineHuffman(s.Body)
			case s.Code == marker.DQT && d.img.Process != marker.SOF3:
				err = d.defineQuant(s.Body)
			}
			if err != nil {
				return err
			}
		}
		d.bits.Start(scan.Data, entropy.ZeroByte)
		if err := decode(&scan); err != nil {
			return err
		}
	}
	return nil
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
