package jpeg

import (
	"bytes"
	"fmt"
	"image"
	stdjpeg "image/jpeg"
	"reflect"
	"slices"
	"testing"

	"example.com/akin/dicomio/codec"
	"example.com/akin/dicomio/codec/internal/marker"
)

// checkQuarter requires the same frame at a quarter of the size, or the same error, with and without the kernel.
func checkQuarter(t *testing.T, stream []byte, longerSide int) {
	t.Helper()
	opts := codec.Options{MinSide: longerSide / 4, MaxSamples: 1 << 20}
	got, gotErr := Decode(stream, opts)
	useAssembly = false
	want, wantErr := Decode(stream, opts)
	useAssembly = true
	if !reflect.DeepEqual(got, want) || fmt.Sprint(gotErr) != fmt.Sprint(wantErr) {
		t.Fatalf("the kernel gave another frame, or the error %v for %v", gotErr, wantErr)
	}
}

// noisyBaseline has the usual Huffman tables, clipped samples, and blocks from empty to full.
func noisyBaseline(t *testing.T, width, height, quality int) []byte {
	rng := seeded(quality)
	img := image.NewGray(image.Rect(0, 0, width, height))
	for i := range img.Pix {
		x := i % width
		level := float64(3*x%400-70) + rng.NormFloat64()*float64(x%50)
		img.Pix[i] = uint8(min(max(level, 0), 255))
	}
	var stream bytes.Buffer
	if err := stdjpeg.Encode(&stream, img, &stdjpeg.Options{Quality: quality}); err != nil {
		t.Fatal(err)
	}
	return stream.Bytes()
}

func TestTheKernelGivesTheSamplesAndErrorsOfPlainGo(t *testing.T) {
	if !useAssembly {
		t.Skip("this processor cannot run the kernel")
	}
	for seed := range 100 {
		rng := seeded(seed)
		shape := codec.Frame{Width: 40 + rng.IntN(40), Height: 1 + rng.IntN(40), Components: 1, Precision: 8 + seed%2*4}
		stream, _ := randomSequential(rng, marker.SOF1, shape, 0x11)
		checkQuarter(t, stream, shape.Width)
	}
	for _, quality := range []int{10, 50, 90, 100} {
		checkQuarter(t, noisyBaseline(t, 1203, 99, quality), 1203)
	}
	stream := noisyBaseline(t, 64, 16, 80)
	for i := range stream {
		damaged := slices.Clone(stream)
		damaged[i] ^= 1 << (i % 8)
		checkQuarter(t, damaged, 64)
		checkQuarter(t, stream[:i], 64)
	}
}
