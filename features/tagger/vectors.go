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

// vectorHeaderLen is the number of bytes that hold the length of the vectors.
const vectorHeaderLen = 4

// GobEncode writes the list, which must not be empty.
func (list vectorList) GobEncode() ([]byte, error) {
	length := len(list[0])
	data := make([]byte, 0, vectorHeaderLen+len(list)*length)
	data = binary.BigEndian.AppendUint32(data, uint32(length))
	for _, vector := range list {
		data = append(data, asBytes(vector)...)
	}
	return data, nil
}

// GobDecode reads what GobEncode wrote.
func (list *vectorList) GobDecode(data []byte) error {
	if len(data) < vectorHeaderLen {
		return errRagged
	}
	length := int(binary.BigEndian.Uint32(data))
	// The values are copied, because gob reuses the memory of data.
	values := asInt8s(slices.Clone(data[vectorHeaderLen:]))
	if length < 1 || len(values)%length != 0 || len(values)/length > maxLandmarks {
		return errRagged
	}
	*list = slices.Collect(slices.Chunk(values, length))
	return nil
}

// asBytes returns the same memory as unsigned bytes.
func asBytes(values []int8) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values))
}

// asInt8s returns the same memory as signed bytes.
func asInt8s(data []byte) []int8 {
	return unsafe.Slice((*int8)(unsafe.Pointer(unsafe.SliceData(data))), len(data))
}

var errRagged = errors.New("the landmarks are not of one length")
