package tagger

import (
	"encoding/binary"
	"errors"
	"slices"
	"unsafe"
)

// A vectorList holds vectors of one length. It is saved as that length (32 bits, big-endian) and their plain
// bytes, which are most of a model file: gob would take five times as long to read them one by one.
type vectorList [][]int8

func (r vectorList) GobEncode() ([]byte, error) {
	data := binary.BigEndian.AppendUint32(make([]byte, 0, 4+len(r)*len(r[0])), uint32(len(r[0])))
	for _, row := range r {
		data = append(data, unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(row))), len(row))...)
	}
	return data, nil
}

func (r *vectorList) GobDecode(data []byte) error {
	if len(data) < 4 {
		return errRagged
	}
	length, data := int(binary.BigEndian.Uint32(data)), slices.Clone(data[4:])
	if length < 1 || len(data)%length != 0 || len(data)/length > maxLandmarks {
		return errRagged
	}
	*r = slices.Collect(slices.Chunk(unsafe.Slice((*int8)(unsafe.Pointer(unsafe.SliceData(data))), len(data)), length))
	return nil
}

var errRagged = errors.New("the landmarks are not of one length")
