package simd

import (
	"math/rand/v2"
	"testing"
)

func randomBytes(seed byte, b []byte) { _, _ = rand.NewChaCha8([32]byte{seed}).Read(b) }

func TestFirstRiseFindsTheStepAtEveryPlace(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		const n = 100
		for place := range n + 1 {
			low, high := make([]byte, n+1), make([]byte, n+1)
			randomBytes(byte(place), low)
			for i, v := range low { // rises that are just too small, and falls
				high[i] = byte(min(int(v)+19, 255) * (i % 2))
			}
			low[place] = 130
			high[place] = 150
			if got := FirstRise(low[:n], high[:n], 20); got != place {
				t.Fatalf("found %d, want %d", got, place)
			}
		}
	})
}

func TestMaskedWindowSumWrapsLikeBytes(t *testing.T) {
	var mask [128]byte
	var tally [1<<16 + 128]byte
	randomBytes(1, mask[:])
	randomBytes(2, tally[:])
	windows := []Window{{0, 65535}, {65535, 1}, {77, 300}, {9, 9}}
	onEachPath(t, func(t *testing.T) {
		want := 0
		for n := 0; ; n++ {
			if got := MaskedWindowSum(&mask, &tally, windows[:n]); got != want {
				t.Fatalf("%d windows sum to %d, want %d", n, got, want)
			}
			if n == len(windows) {
				return
			}
			start, end := int(windows[n][0]), int(windows[n][1])
			for x, m := range mask {
				difference := (256 + int(tally[end+x]) - int(tally[start+x])) % 256
				want += difference & int(m)
			}
		}
	})
}

func TestByteDistancesCrossBatches(t *testing.T) {
	keys := make([][256]byte, 4099)
	for i := range keys {
		randomBytes(byte(i%251), keys[i][:])
	}
	onEachPath(t, func(t *testing.T) {
		out := make([]uint32, len(keys))
		ByteDistances(out, &keys[5], keys)
		for i, key := range keys {
			var want uint32
			for j, v := range key {
				want += uint32(max(v, keys[5][j]) - min(v, keys[5][j]))
			}
			if out[i] != want {
				t.Fatalf("distance %d is %d, want %d", i, out[i], want)
			}
		}
		ByteDistances(nil, &keys[0], nil)
	})
}

func TestDotInt8KeepsSignsAndTails(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(1, 2))
		a := []int8{-128, -128}
		b := []int8{-128, -128}
		want := int32(1 << 15)
		for range 300 {
			if got := DotInt8(a, b); got != want {
				t.Fatalf("%d values give %d, want %d", len(a), got, want)
			}
			x, y := int8(r.Uint32()), int8(r.Uint32())
			a = append(a, x)
			b = append(b, y)
			want += int32(x) * int32(y)
		}
	})
}

func TestNibbleDistanceComparesBothHalvesOfEachByte(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	a := make([]byte, 200)
	b := make([]byte, 200)
	for i := range a {
		a[i], b[i] = byte(r.Int()), byte(r.Int())
		if i < 32 {
			a[i] = 0xf0
			b[i] = 0x0f
		}
	}
	onEachPath(t, func(t *testing.T) {
		want := 0
		for n := range a {
			if got := NibbleDistance(a[:n], b[:n]); got != want {
				t.Fatalf("%d bytes: got %d, want %d", n, got, want)
			}
			low := int(a[n])%16 - int(b[n])%16
			high := int(a[n])/16 - int(b[n])/16
			want += low*low + high*high
		}
	})
}
