package dicomio

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/suyashkumar/dicom"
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
func Encode(ds Dataset) ([]byte, error) {
	data, err := encode(ds)
	if err != nil {
		return nil, fmt.Errorf("encoding DICOM: %w", err)
	}
	return data, nil
}

func encode(ds Dataset) ([]byte, error) {
	class, instance := ds.Text(tag.SOPClassUID), ds.Text(tag.SOPInstanceUID)
	if ds.err != nil {
		return nil, ds.err
	}
	if class == "" || instance == "" {
		return nil, errors.New("the data set needs a SOP Class UID and a SOP Instance UID")
	}
	latin1 := fitsLatin1(ds)
	file, err := prepare(ds, latin1)
	if err != nil {
		return nil, err
	}
	if latin1 {
		file.Set(tag.SpecificCharacterSet, "ISO_IR 100")
	} else {
		file.Set(tag.SpecificCharacterSet, "ISO_IR 192")
	}
	file.Set(tag.FileMetaInformationVersion, []byte{0, 1})
	file.Set(tag.MediaStorageSOPClassUID, class)
	file.Set(tag.MediaStorageSOPInstanceUID, instance)
	file.Set(tag.TransferSyntaxUID, ExplicitLittleEndian)
	file.Set(tag.ImplementationClassUID, ImplementationClassUID)
	file.Set(tag.ImplementationVersionName, ImplementationVersionName)
	if file.err != nil {
		return nil, file.err
	}
	var out bytes.Buffer
	// A copied element keeps the representation that its device gave it.
	err = dicom.Write(&out, dicom.Dataset{Elements: file.elements}, dicom.SkipVRVerification())
	return out.Bytes(), err
}

func fitsLatin1(ds Dataset) bool {
	outside := func(r rune) bool { return r > unicode.MaxLatin1 || r >= 0x80 && r < 0xA0 }
	for _, t := range ds.Tags() {
		if slices.ContainsFunc(ds.Texts(t), func(s string) bool { return strings.ContainsFunc(s, outside) }) ||
			slices.ContainsFunc(ds.Items(t), func(item Dataset) bool { return !fitsLatin1(item) }) {
			return false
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
		e, length = newElement(e.Tag, vr.name, []string{text}), len(text)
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

func prepareBytes(ds Dataset, t tag.Tag, vr representation, data []byte) *dicom.Element {
	if len(data)%2 == 1 {
		data = append(slices.Clip(data), 0)
	}
	switch {
	case t == tag.PixelData:
		name := "OB"
		if bits, _ := ds.Int(tag.BitsAllocated); bits > 8 {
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
