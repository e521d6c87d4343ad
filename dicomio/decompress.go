package dicomio

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio/codec"
	"example.com/akin/dicomio/codec/jpeg"
	"example.com/akin/dicomio/codec/jpeg2000"
	"example.com/akin/dicomio/codec/jpegls"
	"example.com/akin/dicomio/codec/rle"
)

// compression is a family of streams that one package decodes.
type compression uint8

const (
	unrecognised compression = iota
	compressedRLE
	compressedJPEG
	compressedJPEGLS
	compressedJPEG2000
)

var decoders = map[compression]func([]byte, codec.Options) (*codec.Frame, error){
	compressedJPEG:     jpeg.Decode,
	compressedJPEGLS:   jpegls.Decode,
	compressedJPEG2000: jpeg2000.Decode,
}

// compressionOf tells a stream by its first bytes, which are right more often than the transfer syntax.
func compressionOf(stream []byte) compression {
	switch {
	case bytes.HasPrefix(stream, []byte("\xFF\x4F\xFF\x51")), bytes.HasPrefix(stream, []byte("\x00\x00\x00\x0CjP  ")):
		return compressedJPEG2000
	case len(stream) >= 8 && string(stream[1:8]) == "\x00\x00\x00\x40\x00\x00\x00": // the first segment follows the header
		return compressedRLE
	case !bytes.HasPrefix(stream, []byte("\xFF\xD8\xFF")):
		return unrecognised
	}
	const startOfScan, startOfFrameLS = 0xDA, 0xF7
	for i := 2; i+4 <= len(stream) && stream[i] == 0xFF && stream[i+1] != startOfScan; {
		switch stream[i+1] {
		case startOfFrameLS:
			return compressedJPEGLS
		case 0xFF: // a fill byte
			i++
		default:
			i += 2 + int(binary.BigEndian.Uint16(stream[i+2:]))
		}
	}
	return compressedJPEG
}

// decompress points r at a frame of encapsulated pixel data.
func (o *Object) decompress(r *raster, items [][]byte, frame int, want detail) error {
	if err := checkSyntax(o.TransferSyntax); err != nil && compressionOf(items[1]) == unrecognised {
		return err
	}
	stream, err := o.stream(items, frame)
	if err != nil {
		return err
	}
	kind := compressionOf(stream)
	if kind == compressedRLE || kind == unrecognised && o.TransferSyntax == RLELossless {
		return o.decompressRLE(r, stream)
	}
	decode, ok := decoders[kind]
	if !ok {
		return codec.Malformed("frame %d does not start as a compressed image does", frame)
	}
	if r.model == paletteColour { // an average of indices means nothing
		want = detail{}
	}
	// The header, which has passed the limit, bounds what the stream may ask for.
	limit := min(3*r.width*r.height, codec.DefaultMaxSamples)
	f, err := decode(stream, codec.Options{MaxSamples: limit, MinSide: want.minSide, Step: want.step})
	if err != nil {
		return fmt.Errorf("frame %d, of %d×%d: %w", frame, r.width, r.height, err)
	}
	if !r.matches(f) {
		return codec.Malformed("the stream is %d×%d where the header says %d×%d",
			f.Width<<f.Reduction, f.Height<<f.Reduction, r.width, r.height)
	}
	declared := *r
	lossy := mayBeLossy(o.TransferSyntax)
	highBit := o.intOr(tag.HighBit, 0)
	r.approximate = f.Reduction > 0 || want.step > 1
	r.useFrame(f, kind, r.approximate || lossy)
	// Some lossless encoders take whole cells, wherever the values lie in them.
	shifted := !lossy && highBit < f.Precision && r.mayBeShifted(highBit)
	// An overshoot would pass for a shift, and a decoder that mistakes the sign averages across the wrap from -1 to 0.
	if r.approximate && (shifted || f.Signed != r.signed) {
		*r = declared
		return o.decompress(r, items, frame, detail{})
	}
	if shifted {
		r.alignTo(highBit)
	}
	return nil
}

func (o *Object) decompressRLE(r *raster, stream []byte) error {
	pixels := r.width * r.height
	segments, err := rle.Decode(stream, pixels, r.channels*((r.allocated+7)/8))
	if err == nil {
		r.useSegments(segments)
		r.alignTo(o.intOr(tag.HighBit, 0))
	} else if r.allocated == 1 && r.channels == 1 { // writers differ on whether single bits are packed first
		segments, err = rle.Decode(stream, (pixels+7)/8, 1)
		if err == nil {
			r.useCells(func(pixel, _ int) uint64 { return cellAt(segments[0], pixel, 1) })
		}
	}
	return err
}

// matches reports whether f has the size that the header gives, in either order.
func (r *raster) matches(f *codec.Frame) bool {
	fits := func(got, full int) bool {
		// An offset of the image on its grid decides how a reduced size is rounded.
		return got == full>>f.Reduction || got == (full-1)>>f.Reduction+1
	}
	return fits(f.Width, r.width) && fits(f.Height, r.height) || fits(f.Width, r.height) && fits(f.Height, r.width)
}

// useFrame settles what the header and the stream both describe (PS3.5 8.2).
func (r *raster) useFrame(f *codec.Frame, kind compression, inexact bool) {
	switch {
	case f.Signed && r.signed:
		r.stored = 16
	// A precision that only fills the cell says nothing of the values; any other was chosen.
	case f.Precision > r.allocated, kind == compressedJPEG2000 && f.Precision < r.allocated:
		r.stored = f.Precision
	case kind != compressedJPEG || !r.signed:
		r.stored = min(r.stored, f.Precision)
	}
	r.allocated, r.stored = 16, min(r.stored, 16)
	r.saturate = inexact && !f.Signed
	switch {
	case f.Colour == codec.ColourRGB:
		r.model = rgb
	case f.Colour == codec.ColourYCbCr && r.model != ybrPartial:
		r.model = ybrFull
	}
	r.width = f.Width
	r.height = f.Height
	r.channels = f.Components
	r.useWords(f.Samples)
}
