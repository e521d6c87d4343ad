// Package rle decodes DICOM's RLE Lossless compression (PS3.5 annex G).
//
// Unlike the other compressions, an RLE frame does not state its size and knows
// nothing of samples: it is a number of segments, each with one byte of every pixel.
package rle

import (
	"encoding/binary"

	"example.com/akin/dicomio/codec"
)

const (
	headerSize  = 64
	maxSegments = 15
	maxRun      = 128
)

// Decode returns the segments of a frame with so many pixels. They run component
// by component and, within a component, from the most significant byte to the least.
func Decode(stream []byte, pixels, segments int) ([][]byte, error) {
	if len(stream) < headerSize {
		return nil, codec.Malformed("the RLE header is cut short")
	}
	word := func(i int) int64 { return int64(binary.LittleEndian.Uint32(stream[4*i:])) }
	if word(0) != int64(segments) || segments < 1 || segments > maxSegments || pixels < 1 {
		return nil, codec.Malformed("the RLE frame has %d segments where the image needs %d of %d bytes", word(0), segments, pixels)
	}
	decoded := make([][]byte, segments)
	for i := range decoded {
		start, end := word(1+i), int64(len(stream))
		if i+1 < segments {
			end = word(2 + i)
		}
		if start < headerSize || start > end || end > int64(len(stream)) {
			return nil, codec.Malformed("RLE segment %d lies outside its frame", i+1)
		}
		// Two bytes give one run at most, so a segment that is too short costs no memory.
		if (end-start)/2*maxRun >= int64(pixels) {
			decoded[i] = unpack(stream[start:end], pixels)
		}
		if decoded[i] == nil {
			return nil, codec.Malformed("RLE segment %d is cut short", i+1)
		}
	}
	return decoded, nil
}

// unpack expands the runs of G.3.2 to size bytes, or returns nil if they give fewer.
// What lies beyond is padding.
func unpack(src []byte, size int) []byte {
	// Most runs are short. They are written a whole block at a time, without a
	// loop, and the next run overwrites the excess.
	const block = 16
	dst := make([]byte, size+maxRun)
	in, out := 0, 0
	for out < size {
		if in+1 >= len(src) {
			return nil
		}
		control := int(src[in])
		in++
		switch {
		case control < block && in+block <= len(src):
			*(*[block]byte)(dst[out:]) = [block]byte(src[in:])
			in, out = in+control+1, out+control+1
		case control < 128:
			n := copy(dst[out:out+control+1], src[in:])
			in, out = in+n, out+n
		case control > 128:
			n, eight := 257-control, uint64(src[in])*0x0101010101010101
			for run := dst[out : out+(n+block-1)&^(block-1)]; len(run) >= block; run = run[block:] {
				binary.LittleEndian.PutUint64(run, eight)
				binary.LittleEndian.PutUint64(run[8:], eight)
			}
			in, out = in+1, out+n
		}
	}
	return dst[:size]
}
