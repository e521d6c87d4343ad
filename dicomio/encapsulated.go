package dicomio

import (
	"bytes"
	"slices"

	"github.com/suyashkumar/dicom"
	"github.com/suyashkumar/dicom/pkg/frame"
	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio/codec"
)

const itemHeaderSize = 8

func fragment(data []byte) *frame.Frame {
	return &frame.Frame{Encapsulated: true, EncapsulatedData: frame.EncapsulatedFrame{Data: data}}
}

// encapsulated returns the items of compressed pixel data, the Basic Offset Table
// first, or nil for native pixels. It goes by the form of the element, as the transfer syntax may be wrong.
func (o *Object) encapsulated() ([][]byte, error) {
	value := o.value(tag.PixelData)
	data, _ := value.([]byte)
	// Some devices write a JPEG, JPEG-LS or JPEG 2000 stream with no items round it.
	isBareStream := compressionOf(data) > compressedRLE
	if isBareStream && !isNative(o.TransferSyntax) {
		return [][]byte{nil, data}, nil
	}
	// Others write the items, but give the element a defined length, so the parser took it for plain bytes.
	h, _ := (encoding{}).header(data)
	if h.tag == tag.Item && !isNative(o.TransferSyntax) {
		p := parser{data: data}
		e, err := p.fragments(scope{end: len(data)}, false)
		if err != nil {
			return nil, err
		}
		value = e.Value.GetValue()
	}
	info, ok := value.(dicom.PixelDataInfo)
	if !ok {
		return nil, nil
	}
	if len(info.Frames) < 2 {
		return nil, codec.Malformed("the compressed pixel data has no fragment")
	}
	return mapped(info.Frames, func(f *frame.Frame) []byte { return f.EncapsulatedData.Data }), nil
}

// stream joins the fragments of a frame (PS3.5 A.4).
func (o *Object) stream(items [][]byte, frame int) ([]byte, error) {
	fragments := items[1:]
	frames := o.Frames()
	// Find the first fragment of each frame. Try the Extended Offset Table, then the Basic one, then the content.
	starts := []int{0}
	if frames > 1 {
		starts = startsByTable(fragments, o.Bytes(tag.ExtendedOffsetTable), 8)
	}
	if len(starts) != frames {
		starts = startsByTable(fragments, items[0], 4)
	}
	if len(starts) != frames {
		starts = startsByContent(fragments, frames)
	}
	if len(starts) < frames {
		return nil, codec.Malformed("the pixel data holds %d of its %d frames", len(starts), frames)
	}
	starts = append(starts, len(fragments))
	own := fragments[starts[frame]:starts[frame+1]]
	if len(own) == 1 {
		return own[0], nil
	}
	return bytes.Join(own, nil), nil
}

// startsByTable returns the first fragment of each frame, or nil if an offset points at none.
func startsByTable(fragments [][]byte, table []byte, entrySize int) (starts []int) {
	var offset uint64
	for i, fragment := range fragments {
		if len(table) >= entrySize && uintAt(table, entrySize) == offset {
			starts = append(starts, i)
			table = table[entrySize:]
		}
		offset += uint64(itemHeaderSize + len(fragment))
	}
	if len(table) > 0 || !slices.Contains(starts, 0) {
		return nil
	}
	return starts
}

// startsByContent returns the first fragment of each frame where there is no usable offset table. Either
// each frame has one fragment, or a frame starts at each fragment that begins like a compressed stream.
func startsByContent(fragments [][]byte, frames int) (starts []int) {
	for i, fragment := range fragments {
		if len(fragments) == frames || compressionOf(fragment) != unrecognised {
			starts = append(starts, i)
		}
	}
	return starts
}
