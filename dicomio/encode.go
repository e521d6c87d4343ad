package dicomio

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/suyashkumar/dicom"
	"github.com/suyashkumar/dicom/pkg/frame"
	"github.com/suyashkumar/dicom/pkg/tag"
	"golang.org/x/text/encoding/charmap"
)

// How Akin names itself in file meta information and in associations.
const (
	ImplementationClassUID    = "2.25.207513940685134871620398514207763918405"
	ImplementationVersionName = "AKIN"
)

// Encode returns a Part 10 file in explicit VR little endian. The same data set
// always gives the same bytes.
//
// Encode makes the file meta information from the SOP Class and Instance UIDs,
// and chooses the Specific Character Set: ISO_IR 100 if Latin-1 holds all the
// text, else ISO_IR 192. What the data set says of either is ignored.
func Encode(ds Dataset) ([]byte, error) { return encode(ds, ExplicitLittleEndian) }

// EncodeCompressed is [Encode] for pixels that another program has compressed. The
// fragments, usually one for each frame, take the place of any Pixel Data in ds.
func EncodeCompressed(ds Dataset, transferSyntax string, fragments ...[]byte) ([]byte, error) {
	if isNative(transferSyntax) || !ValidUID(transferSyntax) {
		return nil, fmt.Errorf("encoding DICOM: %q is no compressed transfer syntax", transferSyntax)
	}
	ds.Delete(tag.PixelData)
	frames := mapped(fragments, func(data []byte) *frame.Frame { return fragment(evenLength(data)) })
	pixels := newElement(tag.PixelData, "OB", dicom.PixelDataInfo{IsEncapsulated: true, Frames: frames})
	pixels.ValueLength = tag.VLUndefinedLength
	return encode(ds, transferSyntax, pixels)
}

// encode writes a file. The ready elements are written as they are, beside those that it prepares from ds.
func encode(ds Dataset, transferSyntax string, ready ...*dicom.Element) (file []byte, err error) {
	defer func() {
		if err != nil {
			file = nil
			err = fmt.Errorf("encoding DICOM: %w", err)
		}
	}()
	if ds.err != nil {
		return nil, ds.err
	}
	file, err = EncodeMeta(ds.Text(tag.SOPClassUID), ds.Text(tag.SOPInstanceUID), transferSyntax)
	if err != nil {
		return nil, err
	}
	latin1 := fitsLatin1(ds)
	body, err := prepare(ds, latin1)
	if err != nil {
		return nil, err
	}
	if latin1 {
		body.Set(tag.SpecificCharacterSet, "ISO_IR 100")
	} else {
		body.Set(tag.SpecificCharacterSet, "ISO_IR 192")
	}
	for _, e := range ready {
		body.put(e)
	}
	return appendElements(file, body)
}

// EncodeMeta returns the preamble and file meta information (PS3.10 7.1) that
// make a file of the encoded data set which follows them.
func EncodeMeta(sopClass, sopInstance, transferSyntax string) ([]byte, error) {
	if sopClass == "" || sopInstance == "" {
		return nil, errors.New("a file needs a SOP Class UID and a SOP Instance UID")
	}
	var meta Dataset
	meta.Set(tag.FileMetaInformationVersion, []byte{0, 1})
	meta.Set(tag.MediaStorageSOPClassUID, sopClass)
	meta.Set(tag.MediaStorageSOPInstanceUID, sopInstance)
	meta.Set(tag.TransferSyntaxUID, transferSyntax)
	meta.Set(tag.ImplementationClassUID, ImplementationClassUID)
	meta.Set(tag.ImplementationVersionName, ImplementationVersionName)
	group, err := appendElements(nil, meta)
	if err != nil {
		return nil, err
	}
	meta.Set(tag.FileMetaInformationGroupLength, len(group))
	prefix := append(make([]byte, preambleSize), magic...)
	return appendElements(prefix, meta)
}

// appendElements writes one element at a time, because the library's
// whole-file writer refuses the transfer syntaxes that it does not know.
func appendElements(dst []byte, ds Dataset) ([]byte, error) {
	if ds.err != nil {
		return nil, ds.err
	}
	out := bytes.NewBuffer(dst)
	w, err := dicom.NewWriter(out, dicom.SkipVRVerification()) // a copied element keeps its device's VR
	if err != nil {
		return nil, err
	}
	w.SetTransferSyntax(binary.LittleEndian, false)
	for _, e := range ds.elements {
		if err := w.WriteElement(e); err != nil {
			return nil, fmt.Errorf("%s: %w", tag.DebugString(e.Tag), err)
		}
	}
	return out.Bytes(), nil
}

// fitsLatin1 reports whether Latin-1 can hold all the text in ds, that in its sequences included.
func fitsLatin1(ds Dataset) bool {
	outside := func(r rune) bool {
		isC1Control := r >= 0x80 && r < 0xA0
		return r > unicode.MaxLatin1 || isC1Control
	}
	for _, t := range ds.Tags() {
		for _, text := range ds.Texts(t) {
			if strings.ContainsFunc(text, outside) {
				return false
			}
		}
		for _, item := range ds.Items(t) {
			if !fitsLatin1(item) {
				return false
			}
		}
	}
	return true
}

// prepare returns the elements as the library's writer needs them, with text in its final bytes.
func prepare(ds Dataset, latin1 bool) (Dataset, error) {
	var out Dataset
	for _, e := range ds.elements {
		isGroupLength := e.Tag.Element == 0
		if isGroupLength || e.Tag.Group == tag.MetadataGroup || e.Tag == tag.SpecificCharacterSet {
			continue
		}
		prepared, err := prepareElement(ds, e, latin1)
		if err != nil {
			return Dataset{}, fmt.Errorf("%s: %w", tag.DebugString(e.Tag), err)
		}
		out.elements = append(out.elements, prepared)
	}
	return out, nil
}

func prepareElement(ds Dataset, e *dicom.Element, latin1 bool) (*dicom.Element, error) {
	vr := vrNamed(e.RawValueRepresentation)
	length := 0
	switch values := e.Value.GetValue().(type) {
	case []*dicom.SequenceItemValue:
		var items [][]*dicom.Element
		for _, item := range ds.Items(e.Tag) {
			prepared, err := prepare(item, latin1)
			if err != nil {
				return nil, err
			}
			items = append(items, prepared.elements)
		}
		return newElement(e.Tag, vr.name, items), nil
	case []byte:
		return prepareBytes(ds, e.Tag, vr, values), nil
	case []string:
		text := strings.Join(values, `\`)
		if latin1 {
			text, _ = charmap.ISO8859_1.NewEncoder().String(text) // fitsLatin1 has seen all of it
		}
		// The library would pad UC and UR with a NUL.
		if len(text)%2 == 1 && vr.name != "UI" {
			text += " "
		}
		e = newElement(e.Tag, vr.name, []string{text})
		length = len(text)
	case []int:
		length = len(values) * vr.size
	case []float64:
		length = len(values) * vr.size
	default:
		return nil, errors.New("compressed pixel data cannot be written")
	}
	if !vr.long && length >= math.MaxUint16 {
		return nil, fmt.Errorf("%d bytes are too many for %s", length, vr.name)
	}
	return e, nil
}

// prepareBytes returns an element of bytes in the form that the library writes correctly.
func prepareBytes(ds Dataset, t tag.Tag, vr representation, data []byte) *dicom.Element {
	data = evenLength(data)
	switch {
	case t == tag.PixelData:
		name := "OB"
		bits, _ := ds.Int(tag.BitsAllocated)
		if bits > 8 {
			name = "OW"
		}
		return newElement(t, name, dicom.PixelDataInfo{IntentionallyUnprocessed: true, UnprocessedValueData: data})
	case vr.name == "OV": // the library gives it a 16-bit length
		return newElement(t, "UN", data)
	case vr.size > 2: // the library takes OL, OF and OD as strings
		return newElement(t, vr.name, []string{string(data)})
	}
	return newElement(t, vr.name, data)
}

func evenLength(data []byte) []byte {
	if len(data)%2 == 1 {
		return append(slices.Clip(data), 0)
	}
	return data
}
