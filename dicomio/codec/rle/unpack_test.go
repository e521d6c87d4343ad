package rle

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"example.com/akin/internal/simd"
)

func TestTheKernelUnpacksAnyBytesAsPlainGoDoes(t *testing.T) {
	if !simd.HasAVX2() {
		t.Skip("this processor cannot run the kernel")
	}
	r := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		// Any bytes are valid runs, though they may be too few.
		src := make([]byte, r.IntN(3000))
		for i := range src {
			src[i] = byte(r.Uint32())
		}
		size := 1 + r.IntN(5000)
		useAssembly = false
		want := unpack(make([]byte, size+maxRun), src)
		useAssembly = true
		if !bytes.Equal(unpack(make([]byte, size+maxRun), src), want) {
			t.Fatalf("%x unpacks to other bytes", src)
		}
	}
}
