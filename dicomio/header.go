package dicomio

import (
	"encoding/binary"

	"github.com/suyashkumar/dicom/pkg/tag"
)

const undefinedLength = int64(tag.VLUndefinedLength)

// encoding is how elements are laid out (PS3.5 7.1).
type encoding struct {
	implicit, bigEndian bool
}

func (e encoding) order() binary.ByteOrder {
	if e.bigEndian {
		return binary.BigEndian
	}
	return binary.LittleEndian
}

func (e encoding) transferSyntax() string {
	switch {
	case e.bigEndian:
		return ExplicitBigEndian
	case e.implicit:
		return ImplicitLittleEndian
	}
	return ExplicitLittleEndian
}

// sniff detects the encoding from the first element. The VR is explicit if its place holds the name of one;
// an implicit length would have to exceed 16 KiB to look like that. The byte order is the one that makes
// the first group a small number, and declaredBig decides if neither does.
func sniff(data []byte, declaredBig bool) encoding {
	if len(data) < 8 {
		return encoding{}
	}
	e := encoding{implicit: vrNamed(data[4:6]).kind == kindInvalid, bigEndian: declaredBig}
	little := binary.LittleEndian.Uint16(data)
	switch {
	case little > 0 && little <= lastOpeningGroup:
		e.bigEndian = false
	case data[0] == 0 && data[1] > 0 && data[1] <= lastOpeningGroup:
		e.bigEndian = true
	}
	return e
}

// lastOpeningGroup is the highest group that a stored object can start with, since it holds the SOP Class UID.
const lastOpeningGroup = 0x0008

// startsLikeDataset recognises an object without the DICM prefix.
func startsLikeDataset(data []byte) bool {
	h, ok := sniff(data, false).header(data)
	if !ok || h.tag.Group > lastOpeningGroup {
		return false
	}
	isGroupLength := h.tag.Element == 0
	if isGroupLength {
		return h.length == 4
	}
	const plausibleLength = 1024
	inDictionary := dictionaryVRs(h.tag)[0] != "UN"
	return h.tag.Group != 0 && inDictionary && h.length < plausibleLength
}

// header is what precedes a value.
type header struct {
	tag    tag.Tag
	vr     representation // zero if implicit
	length int64
	size   int // of the header itself
}

// header reads the header at the start of data, unless data is too short for it.
func (e encoding) header(data []byte) (h header, ok bool) {
	if len(data) < 8 {
		return h, false
	}
	order := e.order()
	h = header{tag: tag.Tag{Group: order.Uint16(data), Element: order.Uint16(data[2:])}, size: 8}
	if !e.implicit && h.tag.Group != tag.GroupSeqItem {
		h.vr = vrNamed(data[4:6])
	}
	switch {
	case h.vr.kind == kindInvalid: // also an implicit element among explicit ones, which some devices write
		h.length = int64(order.Uint32(data[4:]))
	case !h.vr.long:
		h.length = int64(order.Uint16(data[6:]))
	case len(data) < 12:
		return h, false
	default:
		h.length = int64(order.Uint32(data[8:]))
		h.size = 12
	}
	return h, true
}
