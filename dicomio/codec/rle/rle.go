// Package rle decodes DICOM's RLE Lossless compression (PS3.5 annex G).
//
// Unlike the other compressions, an RLE frame does not state its size and knows
// nothing of samples: it is a number of segments, each with one byte of every pixel.
package rle

import (
	"encoding/binary"
	"slices"

	"example.com/akin/dicomio/codec"
	"example.com/akin/internal/simd"
)

//go:generate go run ./gen -out unpack_amd64.s -stubs unpack_amd64.go -pkg rle unpack

// useAssembly is a variable only so that tests can try both paths.
var useAssembly = simd.HasAVX2()

const (
	headerSize  = 64
	maxSegments = 15
	maxRun      = 128
)

// A Decoder keeps its memory from frame to frame, since clearing and collecting fresh memory would take longer than
// decoding. The zero value is ready for use, by one goroutine at a time.
type Decoder struct {
	segments [maxSegments][]byte
}

// Decode returns the segments of a frame, each with a byte for each of its pixels. They run component
// by component and, within a component, from the most significant byte to the least.
// They are valid until the next call.
func (d *Decoder) Decode(stream []byte, pixels, segments int) ([][]byte, error) {
	if len(stream) < headerSize {
		return nil, codec.Malformed("the RLE header is cut short")
	}
	// The header is the number of segments, and then the offset of each.
	word := func(i int) int64 { return int64(binary.LittleEndian.Uint32(stream[4*i:])) }
	if word(0) != int64(segments) || segments < 1 || segments > maxSegments || pixels < 1 {
		return nil, codec.Malformed(
			"the RLE frame has %d segments where the image needs %d of %d bytes", word(0), segments, pixels)
	}
	decoded := make([][]byte, segments)
	for i := range decoded {
		start := word(1 + i)
		end := int64(len(stream))
		if i+1 < segments {
			end = word(2 + i)
		}
		if start < headerSize || start > end || end > int64(len(stream)) {
			return nil, codec.Malformed("RLE segment %d lies outside its frame", i+1)
		}
		// Two bytes give one run at most. So a segment that is too short is refused before memory is allocated for it.
		if (end-start)/2*maxRun >= int64(pixels) {
			d.segments[i] = slices.Grow(d.segments[i][:0], pixels+maxRun)
			decoded[i] = unpack(d.segments[i][:pixels+maxRun], stream[start:end])
		}
		if decoded[i] == nil {
			return nil, codec.Malformed("RLE segment %d is cut short", i+1)
		}
	}
	return decoded, nil
}

// unpack expands the runs of G.3.2 until they fill all of dst but its last maxRun bytes, and returns that part. It
// returns nil if the runs give fewer bytes. Any further runs are padding.
func unpack(dst, src []byte) []byte {
	// Short runs of the two kinds alternate at random, which defeats branch prediction.
	// So either is written as one block, chosen by a mask; the next run overwrites the excess.
	const block = 16
	size := len(dst) - maxRun
	in := 0
	out := 0
	if useAssembly {
		in, out = unpackAVX2(dst, src)
	}
	for out < size {
		if in+1 >= len(src) {
			return nil
		}
		// A control byte from 0 up is followed by control+1 literal bytes. A negative one is followed by
		// one byte, which is repeated 1−control times.
		control := int(int8(src[in]))
		in++
		repeats := control >> 8 // all ones for a repeated byte, and zero for literal bytes
		n := (control ^ repeats) - repeats + 1
		eight := uint64(src[in]) * 0x0101010101010101 // the next byte, eight times
		switch {
		case n <= block && in+block <= len(src):
			from := src[in : in+block : in+block]
			to := dst[out : out+block : out+block]
			mask := uint64(repeats)
			binary.LittleEndian.PutUint64(to, eight&mask|binary.LittleEndian.Uint64(from)&^mask)
			binary.LittleEndian.PutUint64(to[8:], eight&mask|binary.LittleEndian.Uint64(from[8:])&^mask)
			in += 1 + control&^repeats
		case control >= 0:
			n = copy(dst[out:out+n], src[in:])
			in += n
		case control > -maxRun:
			to := (*[maxRun]byte)(dst[out:])
			for i := 0; i < maxRun; i += 32 {
				binary.LittleEndian.PutUint64(to[i:], eight)
				binary.LittleEndian.PutUint64(to[i+8:], eight)
				binary.LittleEndian.PutUint64(to[i+16:], eight)
				binary.LittleEndian.PutUint64(to[i+24:], eight)
			}
			in++
		default: // -128 does nothing
			n = 0
		}
		out += n
	}
	return dst[:size]
}
