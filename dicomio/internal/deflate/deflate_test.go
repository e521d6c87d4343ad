package deflate

import (
	"bytes"
	"compress/flate"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"golang.org/x/sys/cpu"
)

// onEachPath runs a test with the plain Go, and with the assembly if the processor can run it.
func onEachPath(t *testing.T, body func(*testing.T)) {
	defer func() { useAssembly = cpu.X86.HasBMI2 }()
	for _, useAssembly = range slices.Compact([]bool{false, cpu.X86.HasBMI2}) {
		t.Run(fmt.Sprint("assembly=", useAssembly), body)
	}
}

// mixture has noise in which some bytes are rare enough for long codes, and repeats of every length and distance.
func mixture(r *rand.Rand, size int) []byte {
	data := []byte{0}
	for len(data) < size {
		for range r.IntN(20) {
			data = append(data, byte(8*r.ExpFloat64()))
		}
		distance := 1 + r.IntN(min(len(data), 1<<r.IntN(16)))
		for range r.IntN(1 << r.IntN(10)) {
			data = append(data, data[len(data)-distance])
		}
	}
	return data[:size]
}

// compress ends a block in the middle of the data, so that matches reach from one block into another.
func compress(t testing.TB, data []byte, level int) []byte {
	var stream bytes.Buffer
	w, err := flate.NewWriter(&stream, level)
	if err != nil {
		t.Fatal(err)
	}
	_, firstErr := w.Write(data[:len(data)/2])
	flushErr := w.Flush()
	_, secondErr := w.Write(data[len(data)/2:])
	if err := errors.Join(firstErr, flushErr, secondErr, w.Close()); err != nil {
		t.Fatal(err)
	}
	return stream.Bytes()
}

var levels = []int{flate.NoCompression, flate.HuffmanOnly, flate.BestSpeed, flate.BestCompression}

func TestEveryKindOfBlockGivesBackItsBytesUpToTheLimit(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, size := range []int{1, 15, 16, 17, 100, 300_000} {
		data := mixture(r, size)
		for _, level := range levels {
			stream := compress(t, data, level)
			onEachPath(t, func(t *testing.T) {
				for _, expected := range []int{0, size} {
					got, err := Decode(stream, expected, size)
					if err != nil || !bytes.Equal(got, data) {
						t.Fatalf("%d bytes at level %d differ: %v", size, level, err)
					}
				}
				_, err := Decode(stream, size, size-1)
				if !errors.Is(err, ErrTooLarge) {
					t.Errorf("%d bytes at level %d, over the limit: %v", size, level, err)
				}
			})
		}
	}
}

// checkLikeLibrary requires that compress/flate gives the same bytes, or refuses the stream too.
func checkLikeLibrary(t *testing.T, stream []byte) {
	const limit = 1 << 20
	want, wantErr := io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(stream)), limit+1))
	isValid := wantErr == nil && len(want) <= limit
	got, err := Decode(stream, 1000, limit)
	if isValid != (err == nil) || isValid && !bytes.Equal(got, want) {
		t.Fatalf("%x gave %d bytes and %v, want %d and %v", stream, len(got), err, len(want), wantErr)
	}
}

func TestCutAndDamagedStreamsAreJudgedAsTheLibraryJudgesThem(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for _, level := range levels {
		stream := compress(t, mixture(r, 1500), level)
		onEachPath(t, func(t *testing.T) {
			for i := range stream {
				checkLikeLibrary(t, stream[:i])
				damaged := slices.Clone(stream)
				damaged[i] ^= 1 << r.IntN(8)
				checkLikeLibrary(t, damaged)
			}
		})
	}
}

func FuzzDecode(f *testing.F) {
	r := rand.New(rand.NewPCG(3, 3))
	for _, level := range levels {
		f.Add(compress(f, mixture(r, 60), level))
		f.Add(compress(f, mixture(r, 2000), level))
	}
	f.Fuzz(func(t *testing.T, stream []byte) {
		defer func() { useAssembly = cpu.X86.HasBMI2 }()
		checkLikeLibrary(t, stream)
		useAssembly = false
		checkLikeLibrary(t, stream)
	})
}
