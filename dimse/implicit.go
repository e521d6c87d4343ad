package dimse

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"strings"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
)

const undefinedLength = math.MaxUint32

// longVRs lists the value representations whose explicit header has a 32-bit length (PS3.5 7.1.2).
const longVRs = "OB OD OF OL OV OW SQ SV UC UN UR UT UV"

var errNotExplicit = errors.New(
	"the data set cannot be converted to implicit VR: it is not sound explicit VR little endian")

// toImplicit converts a data set from explicit VR little endian. Only the headers differ (PS3.5 7.1).
func toImplicit(explicit io.Reader) (io.Reader, error) {
	data, err := dicomio.ReadAll(explicit)
	if err != nil {
		return nil, err
	}
	data, err = appendImplicit(nil, data, 0)
	if err != nil {
		return nil, err
	}
	return bytes.NewReader(data), nil
}

// appendImplicit appends the elements of data to out, in implicit VR. It gives every sequence and item
// an undefined length, since their contents shrink. Depth counts both sequences and items.
func appendImplicit(out, data []byte, depth int) (_ []byte, err error) {
	order := binary.LittleEndian
	for len(data) > 0 {
		if len(data) < 8 || depth > 2*dicomio.MaxDepth {
			return nil, errNotExplicit
		}
		t := tag.Tag{Group: order.Uint16(data), Element: order.Uint16(data[2:])}
		vr := string(data[4:6])
		length := uint32(order.Uint16(data[6:]))
		size := 8
		if t.Group == tag.GroupSeqItem {
			vr = ""
			length = order.Uint32(data[4:])
		} else if strings.Contains(longVRs, vr) && len(data) >= 12 {
			length = order.Uint32(data[8:])
			size = 12
		}
		data = data[size:]
		nests := vr == "SQ" || t == tag.Item
		switch {
		case nests && length == undefinedLength: // its content and delimiter follow in line
			out = appendHeader(out, t, undefinedLength)
			continue
		case int64(length) > int64(len(data)):
			return nil, errNotExplicit
		case nests:
			out, err = appendImplicit(appendHeader(out, t, undefinedLength), data[:length], depth+1)
			if err != nil {
				return nil, err
			}
			delimiter := tag.SequenceDelimitationItem
			if t == tag.Item {
				delimiter = tag.ItemDelimitationItem
			}
			out = appendHeader(out, delimiter, 0)
		case t.Element != 0: // a group length is left out, as the conversion makes it wrong
			out = appendElement(out, t, data[:length])
		}
		data = data[length:]
	}
	return out, nil
}
