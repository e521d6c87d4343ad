// Package dicomio turns DICOM bytes into data sets and pixels, and data sets into bytes.
//
// [Parse] is made for input that nobody has checked: it is bounded in memory and
// depth, reads the departures from the standard that archives hold, and takes a
// file that is cut short for broken. A failure is [ErrNotDICOM] or [ErrNoPixels],
// or wraps a [codec.FormatError], [codec.UnsupportedError] or [codec.LimitError].
//
// The parser is written here because that of suyashkumar/dicom is not safe on unchecked bytes: it allocates gigabytes
// for a tiny file, overflows the stack on deep nesting, and accepts a file that is cut in half. grailbio/go-dicom says
// that it is no longer maintained.
//
// # Irregular pixels
//
// Bits above Bits Stored are ignored as an overlay. After a lossy or reduced decode they are overshoot, and give the
// greatest value. A High Bit above the stored bits counts only if some cell has more than its sign up there, and never
// in a lossy stream. A compressed stream outweighs the header on colour model, components and precision, but another
// size is an error.
//
// # Displaying a grey frame
//
//  1. The modality LUT is applied, or else the rescale. An enhanced image's functional groups supply this step and the
//     next.
//  2. The first VOI LUT, or else window, that shows detail on a grid of samples is applied. One is passed over if it
//     clips over 99% of them, gives them under a tenth of the grey range, or loses over 60% of the picture's tones, as
//     an 8-bit window does on 12 bits. Wide areas of one tone count for little in that, and a CT is exempt. If none is
//     left, the frame is stretched from its least value to its greatest.
//  3. The frame is inverted once if it is MONOCHROME1, has the Presentation LUT Shape INVERSE, or both.
//  4. Pixel padding becomes black, and so does all that a display shutter hides. A padding range or a shutter that
//     leaves next to nothing is ignored.
//
// Padding and what a shutter hides have no part in the second step. Nor have hot pixels, burned-in text and undeclared
// padding, if they would squeeze the picture into a quarter of the grey range.
//
// # Decoding less for a small image
//
// Where the caller needs only a small image, the finer resolutions of JPEG 2000, HTJ2K, extended JPEG and grey baseline
// JPEG are left out. That is not done for a palette, nor for a stretched frame with padding. In grey lossless JPEG 2000
// of over 8 bits without padding, the bit-planes that are worth about one display level or less are left out too. They
// are chosen from a thumbnail, by the steepest of the frame's windows, its VOI LUTs and a stretch of its range. Nothing
// is left out if the stream and the header disagree on the sign, or if High Bit may shift the values.
package dicomio

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/klauspost/compress/flate"
	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio/charset"
	"example.com/akin/dicomio/codec"
	"example.com/akin/dicomio/internal/deflate"
)

var (
	// ErrNotDICOM reports bytes that are neither a DICOM file nor a bare data set.
	ErrNotDICOM = errors.New("not a DICOM file")
	// ErrNoPixels reports an object that is no image.
	ErrNoPixels = errors.New("the DICOM object has no pixel data")
)

// What a file starts with (PS3.10 7.1).
const (
	preambleSize = 128
	magic        = "DICM"
)

// Object is a parsed DICOM object. Its methods are safe for concurrent use.
type Object struct {
	Dataset
	// Meta is the file meta information, which is empty for a bare data set.
	Meta Dataset
	// TransferSyntax is the UID that Meta declares, or else that of the encoding found.
	TransferSyntax string
	// Body is the encoded data set, without the preamble and Meta.
	Body []byte

	textErrors []textError
	// After [ParseInPlace], pixelFile reads the pixel data and pixelsAtEnd is its length in bytes.
	pixelFile   *io.SectionReader
	pixelsAtEnd int64
	// mappedPixels is the same pixel data, while it is mapped into memory.
	mappedPixels []byte
}

// textError is the first undecodable text in or below a top-level attribute.
type textError struct {
	attribute tag.Tag
	err       error
}

// TextError reports text whose bytes are not valid in the object's character set.
// Such an attribute holds a guess, which must not be copied to a patient's record.
// The error matches [charset.ErrUndeclared] if the object names no set at all.
// Given tags, it looks only at those top-level attributes and all that they hold.
func (o *Object) TextError(tags ...tag.Tag) error {
	for _, e := range o.textErrors {
		if len(tags) == 0 || slices.Contains(tags, e.attribute) {
			return e.err
		}
	}
	return nil
}

// Parse reads a Part 10 file, with or without its preamble, or a bare data set.
// The object refers to data, which must not change while it is in use.
func Parse(data []byte) (*Object, error) { return parseFile(data, 0) }

// parseFile parses a file that starts with data. Unread is the number of the file's bytes that follow data.
func parseFile(data []byte, unread int) (*Object, error) {
	if len(data) > MaxObjectSize {
		return nil, errTooLarge
	}
	meta, body, err := splitFile(data)
	if err != nil {
		return nil, err
	}
	o, err := parseDataset(body, unread, meta.Text(tag.TransferSyntaxUID), nil)
	if err != nil {
		return nil, err
	}
	o.Meta = meta
	return o, nil
}

// IsDeflated tells whether [Parse] would inflate a file, which can take up to [MaxInflatedSize] however small it is.
func IsDeflated(data []byte) bool {
	meta, _, err := splitFile(data)
	return err == nil && meta.Text(tag.TransferSyntaxUID) == Deflated
}

// splitFile returns a file's meta information, and the encoded data set that follows it.
func splitFile(data []byte) (meta Dataset, body []byte, err error) {
	switch {
	case len(data) > preambleSize && bytes.HasPrefix(data[preambleSize:], []byte(magic)):
		data = data[preambleSize+len(magic):]
	case bytes.HasPrefix(data, []byte(magic)):
		data = data[len(magic):]
	case !startsLikeDataset(data):
		return meta, nil, ErrNotDICOM
	}
	return parseMeta(data)
}

// ParseDataset reads a data set that has no file meta information, as the network
// carries it. The transfer syntax may be empty. Byte order and explicit VR are
// always taken from the bytes, since devices declare them wrongly.
func ParseDataset(body []byte, transferSyntax string) (*Object, error) {
	return parseDataset(body, 0, transferSyntax, nil)
}

// WithCharset parses the object's Body again, with its text in another character set than it declares.
// An object that declares UTF-8, and is valid in that throughout, is returned as it is.
func (o *Object) WithCharset(actual charset.Set) (*Object, error) {
	declared := charset.New(o.Texts(tag.SpecificCharacterSet)...)
	if declared.IsUTF8() && o.TextError() == nil {
		return o, nil
	}
	again, err := parseDataset(o.Body, 0, o.TransferSyntax, &actual)
	if err != nil {
		return nil, err
	}
	again.Meta = o.Meta
	return again, nil
}

// parseDataset reads text in the declared character set, unless actual names one.
func parseDataset(body []byte, unread int, transferSyntax string, actual *charset.Set) (*Object, error) {
	data := body
	if transferSyntax == Deflated && unread == 0 {
		var err error
		data, err = inflate(body)
		if err != nil {
			return nil, err
		}
	}
	if len(data) == 0 {
		return nil, codec.Malformed("the file is cut short: it has no data set")
	}
	p := parser{data: data, unread: unread}
	found := sniff(data, transferSyntax == ExplicitBigEndian)
	outermost := scope{encoding: found, end: len(data)}
	if actual != nil {
		outermost.charset = *actual
		outermost.charsetIsFixed = true
	}
	ds, err := p.dataset(outermost, false)
	if err != nil {
		return nil, err
	}
	pixels := ds.Bytes(tag.PixelData)
	if transferSyntax == privateBigEndianPixels && pixels != nil {
		bytesPerCell := max(1, ds.intOr(tag.BitsAllocated, 0)/8)
		ds.put(newElement(tag.PixelData, "OW", swapped(pixels, bytesPerCell)))
	}
	return &Object{
		Dataset:        ds,
		TransferSyntax: cmp.Or(transferSyntax, found.transferSyntax()),
		Body:           body,
		textErrors:     p.textErrors,
		pixelsAtEnd:    p.pixelsAtEnd,
	}, nil
}

// inflate decompresses a deflated data set (PS3.5 A.5). One that grows unusually much is first inflated only to
// measure it against the limit, so that a small file cannot take much memory and then be refused.
func inflate(deflated []byte) ([]byte, error) {
	// Some writers add zlib's header (RFC 1950). A plain deflate stream does not start with those bytes.
	hasZlibHeader := len(deflated) > 2 && deflated[0] == 0x78 && binary.BigEndian.Uint16(deflated)%31 == 0
	if hasZlibHeader {
		deflated = deflated[2:]
	}
	const (
		// The pixels of a radiograph seldom shrink to less than half.
		usualRatio = 2
		// Any data set may grow to leastAllowance unmeasured, and none beyond mostAllowance.
		leastAllowance = 32 << 20
		mostAllowance  = MaxInflatedSize / 4
	)
	allowance := min(max(2*usualRatio*len(deflated), leastAllowance), mostAllowance)
	data, err := deflate.Decode(deflated, min(usualRatio*len(deflated), allowance), allowance)
	if errors.Is(err, deflate.ErrTooLarge) {
		var size int64
		size, err = io.Copy(io.Discard, io.LimitReader(flate.NewReader(bytes.NewReader(deflated)), MaxInflatedSize+1))
		if size > MaxInflatedSize {
			return nil, overLimit("the data set inflates to more than %d MiB", MaxInflatedSize>>20)
		}
		if err == nil {
			data, err = deflate.Decode(deflated, int(size), int(size))
		}
	}
	if err != nil {
		return nil, codec.Malformed("the deflated data set is cut short or damaged: %v", err)
	}
	return data, nil
}
