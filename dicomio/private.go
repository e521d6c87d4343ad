package dicomio

import (
	"cmp"

	"github.com/suyashkumar/dicom"
	"github.com/suyashkumar/dicom/pkg/tag"
)

// A private group has up to 240 blocks. Element 00xx names the creator of the block xx00 to xxFF (PS3.5 section 7.8.1).
const (
	firstPrivateBlock = 0x10
	lastPrivateBlock  = 0xFF
)

// SetPrivate gives an odd group one block of a creator, whose only element holds some bytes.
// They are padded to an even length with a zero.
func (d *Dataset) SetPrivate(group uint16, creator string, data []byte) {
	if len(data)%2 == 1 {
		data = append(data[:len(data):len(data)], 0)
	}
	put := func(element uint16, kind tag.VRKind, vr string, content any) {
		value, err := dicom.NewValue(content)
		d.err = cmp.Or(d.err, err)
		t := tag.Tag{Group: group, Element: element}
		d.put(&dicom.Element{Tag: t, ValueRepresentation: kind, RawValueRepresentation: vr, Value: value})
	}
	put(firstPrivateBlock, tag.VRStringList, "LO", []string{creator})
	put(firstPrivateBlock<<8, tag.VRBytes, "OB", data)
}

// Private returns the bytes that [Dataset.SetPrivate] stored, in whichever block they are now, or nil.
func (d Dataset) Private(group uint16, creator string) []byte {
	for block := uint16(firstPrivateBlock); block <= lastPrivateBlock; block++ {
		if d.Text(tag.Tag{Group: group, Element: block}) == creator {
			return d.Bytes(tag.Tag{Group: group, Element: block << 8})
		}
	}
	return nil
}
