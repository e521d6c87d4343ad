package dicomio_test

import (
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
)

// attributes are the arguments of Dataset.Set, by tag.
type attributes map[tag.Tag]any

// datasetWith returns a data set with the attributes of each layer. A later layer overrides an earlier one.
func datasetWith(layers ...attributes) (ds dicomio.Dataset) {
	for _, layer := range layers {
		for t, value := range layer {
			ds.Set(t, value)
		}
	}
	return ds
}

var identity = attributes{tag.SOPClassUID: "1.2.840.10008.5.1.4.1.1.7", tag.SOPInstanceUID: "1.2.3"}

// oneRow describes an image of one row; later layers override it.
func oneRow(columns, bits int) attributes {
	return attributes{
		tag.Rows: 1, tag.Columns: columns, tag.SamplesPerPixel: 1, tag.PhotometricInterpretation: "MONOCHROME2",
		tag.BitsAllocated: bits, tag.BitsStored: bits, tag.HighBit: bits - 1, tag.PixelRepresentation: 0,
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// fileWith encodes a file with the attributes of each layer, and the UIDs that every file needs.
func fileWith(layers ...attributes) []byte {
	return must(dicomio.Encode(datasetWith(slices.Insert(layers, 0, identity)...)))
}

func parse(t *testing.T, file []byte) *dicomio.Object {
	t.Helper()
	o, err := dicomio.Parse(file)
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func save(t *testing.T, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

// cells lays values out in little-endian order.
func cells[T any](values ...T) []byte {
	return must(binary.Append(nil, binary.LittleEndian, values))
}

func words(values ...uint16) []byte { return cells(values...) }

// The rest of this file writes elements byte by byte, to make files that Encode would not.

const undefined = 0xFFFFFFFF

// rawHeader returns the header of an element. It is implicit if vr is empty.
func rawHeader(order binary.AppendByteOrder, t tag.Tag, vr string, length uint32) string {
	b := order.AppendUint16(nil, t.Group)
	b = order.AppendUint16(b, t.Element)
	b = append(b, vr...)
	switch {
	case vr == "":
		return string(order.AppendUint32(b, length))
	case strings.Contains("OB OW SQ UN UT", vr):
		return string(order.AppendUint32(append(b, 0, 0), length))
	}
	return string(order.AppendUint16(b, uint16(length)))
}

// little returns an element in little-endian order.
func little(t tag.Tag, vr, value string) string {
	return rawHeader(binary.LittleEndian, t, vr, uint32(len(value))) + value
}

// big returns an element in big-endian order.
func big(t tag.Tag, vr, value string) string {
	return rawHeader(binary.BigEndian, t, vr, uint32(len(value))) + value
}

// opening returns the header of a sequence, item or pixel data of undefined length.
func opening(t tag.Tag, vr string) string {
	return rawHeader(binary.LittleEndian, t, vr, undefined)
}

var (
	endItem     = little(tag.ItemDelimitationItem, "", "")
	endSequence = little(tag.SequenceDelimitationItem, "", "")
)

func item(content string) string { return little(tag.Item, "", content) }

func rawFile(syntax string, body ...string) []byte {
	return append(must(dicomio.EncodeMeta("1.2", "1.2.3", syntax)), strings.Join(body, "")...)
}

// rawImage puts the pixel data element, and whatever else follows, after an encoded header.
func rawImage(syntax string, header attributes, rest ...string) []byte {
	encodedHeader := must(dicomio.Parse(fileWith(header))).Body
	return rawFile(syntax, string(encodedHeader), strings.Join(rest, ""))
}

// rleFrame returns an RLE frame that holds each segment as one literal run.
func rleFrame(segments ...string) string {
	header := make([]uint32, 16)
	body := ""
	header[0] = uint32(len(segments))
	for i, segment := range segments {
		header[1+i] = uint32(64 + len(body))
		body += string(rune(len(segment)-1)) + segment
	}
	return string(cells(header...)) + body
}
