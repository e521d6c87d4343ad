package dicomio

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"sync"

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

// These are the first bytes of each kind of stream.
const (
	codestreamSignature = "\xFF\x4F\xFF\x51"     // JPEG 2000: the markers SOC and SIZ
	jp2Signature        = "\x00\x00\x00\x0CjP  " // JPEG 2000 in a JP2 container
	jpegSignature       = "\xFF\xD8\xFF"         // JPEG and JPEG-LS: SOI and the start of another marker
	// rleSignature follows the first byte. It is the rest of the number of segments, and the offset
	// of the first segment, which is always 64.
	rleSignature = "\x00\x00\x00\x40\x00\x00\x00"
)

// compressionOf recognises a stream by its first bytes, which are right more often than the transfer syntax.
func compressionOf(stream []byte) compression {
	switch {
	case bytes.HasPrefix(stream, []byte(codestreamSignature)), bytes.HasPrefix(stream, []byte(jp2Signature)):
		return compressedJPEG2000
	case len(stream) >= 8 && string(stream[1:8]) == rleSignature:
		return compressedRLE
	case !bytes.HasPrefix(stream, []byte(jpegSignature)):
		return unrecognised
	}
	// JPEG-LS differs from JPEG in the marker of its frame header, so walk the segments before the first scan.
	const (
		startOfScan    = 0xDA
		startOfFrameLS = 0xF7
	)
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
	// A transfer syntax that is not supported does no harm if the stream itself is of a known kind.
	err := checkSyntax(o.TransferSyntax)
	if err != nil && compressionOf(items[1]) == unrecognised {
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
	if r.model == paletteColour {
		// A reduced image averages its samples, and an average of palette indices means nothing.
		want = detail{}
	}
	// The size in the DICOM header has been checked against the limit, and the stream may not ask for more.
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
	// Some lossless encoders compress whole cells, so High Bit still says where the values lie in them.
	shifted := !lossy && highBit < f.Precision && r.mayBeShifted(highBit)
	// Two cases need an exact decode after all. An approximate value can overshoot the stored bits, which
	// would look like a shift. And a stream with the wrong signedness averages across the wrap from -1 to 0.
	if r.approximate && (shifted || f.Signed != r.signed) {
		*r = declared
		return o.decompress(r, items, frame, detail{})
	}
	if shifted {
		r.alignTo(highBit)
	}
	return nil
}

var rleDecoders = sync.Pool{New: func() any { return new(rle.Decoder) }}

// decompressRLE points r at a frame of RLE, which has one segment for each byte of each sample.
func (o *Object) decompressRLE(r *raster, stream []byte) error {
	pixels := r.width * r.height
	bytesPerCell := (r.allocated + 7) / 8
	r.rleDecoder = rleDecoders.Get().(*rle.Decoder)
	segments, err := r.rleDecoder.Decode(stream, pixels, r.channels*bytesPerCell)
	if err == nil {
		r.useSegments(segments)
		r.alignTo(o.intOr(tag.HighBit, 0))
		return nil
	}
	if r.allocated != 1 || r.channels != 1 {
		return err
	}
	// Some writers pack one-bit pixels eight to a byte before they compress them.
	segments, err = r.rleDecoder.Decode(stream, (pixels+7)/8, 1)
	if err != nil {
		return err
	}
	r.useCells(func(pixel, _ int) uint64 { return cellAt(segments[0], pixel, 1) })
	return nil
}

// matches reports whether f has the size that the header gives, in either order.
func (r *raster) matches(f *codec.Frame) bool {
	fits := func(got, full int) bool {
		// An offset of the image on its grid decides how a reduced size is rounded.
		roundedDown := full >> f.Reduction
		roundedUp := (full-1)>>f.Reduction + 1
		return got == roundedDown || got == roundedUp
	}
	asDeclared := fits(f.Width, r.width) && fits(f.Height, r.height)
	transposed := fits(f.Width, r.height) && fits(f.Height, r.width)
	return asDeclared || transposed
}

// useFrame points r at a decoded frame. Where the DICOM header and the stream both describe something,
// such as the stored bits or the colour model, it decides which of them holds (PS3.5 8.2).
func (r *raster) useFrame(f *codec.Frame, kind compression, inexact bool) {
	switch {
	case f.Signed && r.signed:
		r.stored = 16 // the decoder has extended the sign
	// A precision equal to Bits Allocated may be only the encoder's default. Any other was chosen for the values.
	case f.Precision > r.allocated, kind == compressedJPEG2000 && f.Precision < r.allocated:
		r.stored = f.Precision
	case kind != compressedJPEG || !r.signed:
		r.stored = min(r.stored, f.Precision)
	}
	r.allocated = 16
	r.stored = min(r.stored, 16)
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
