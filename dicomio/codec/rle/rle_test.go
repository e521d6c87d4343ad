package rle_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"example.com/akin/dicomio/codec"
	"example.com/akin/dicomio/codec/rle"
)

func frameOf(segments ...[]byte) []byte {
	stream := make([]byte, 64)
	stream[0] = byte(len(segments))
	for i, segment := range segments {
		binary.LittleEndian.PutUint32(stream[4+4*i:], uint32(len(stream)))
		stream = append(stream, segment...)
	}
	return stream
}

// randomRuns returns a segment with runs of every kind and length, and what it stands for.
func randomRuns(seed uint64) (packed, plain []byte) {
	random := rand.New(rand.NewPCG(seed, 0))
	for range 1 + random.IntN(30) {
		n := 1 + random.IntN(1<<random.IntN(8))
		if random.IntN(10) == 0 {
			packed = append(packed, 128) // does nothing
		}
		value := byte(random.Uint32())
		if n > 1 && random.IntN(2) == 0 {
			packed = append(packed, byte(1-n), value)
			plain = append(plain, bytes.Repeat([]byte{value}, n)...)
			continue
		}
		packed = append(packed, byte(n-1))
		for range n {
			value := byte(random.Uint32())
			packed = append(packed, value)
			plain = append(plain, value)
		}
	}
	return packed, plain
}

func Example() {
	fmt.Println(new(rle.Decoder).Decode(frameOf([]byte{0xFE, 7, 1, 8, 9}), 5, 1))
	// Output: [[7 7 7 8 9]] <nil>
}

func TestRunsDecodeAndNoCutGoesUnnoticed(t *testing.T) {
	// One decoder takes all the frames, so that anything left over from an earlier one would show.
	var decoder rle.Decoder
	for seed := range uint64(200) {
		packed, plain := randomRuns(seed)
		stream := frameOf(append(packed, 0), packed)
		for _, size := range []int{len(plain), (len(plain) + 1) / 2} { // the second leaves an excess
			got, err := decoder.Decode(stream, size, 2)
			if err != nil || !bytes.Equal(got[0], plain[:size]) || !bytes.Equal(got[1], plain[:size]) {
				t.Fatalf("seed %d: got %v, %v; want %v", seed, got, err, plain[:size])
			}
		}
		for cut := range stream {
			_, err := decoder.Decode(stream[:cut], len(plain), 2)
			if !errors.As(err, new(codec.FormatError)) {
				t.Fatalf("seed %d, cut at %d of %d: got %v", seed, cut, len(stream), err)
			}
		}
	}
}

func TestAHugeSizeIsRefusedBeforeAllocating(t *testing.T) {
	_, err := new(rle.Decoder).Decode(frameOf([]byte{0x81, 0}), 1<<50, 1)
	if !errors.As(err, new(codec.FormatError)) {
		t.Errorf("got %v", err)
	}
}

func FuzzDecode(f *testing.F) {
	for seed := range uint64(4) {
		packed, plain := randomRuns(seed)
		f.Add(frameOf(packed, packed), len(plain), 2)
	}
	f.Fuzz(func(t *testing.T, stream []byte, pixels, segments int) {
		got, err := new(rle.Decoder).Decode(stream, pixels, segments)
		if err == nil && (len(got) != segments || len(got[segments-1]) != pixels) {
			t.Errorf("got %d segments, want %d of %d bytes", len(got), segments, pixels)
		}
	})
}
