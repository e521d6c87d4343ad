//go:build !amd64

package simd

// These let sketch.go compile. They are never called, since active is below avx2 here.
var (
	sketchDistancesAVX2 func(out []uint32, query, sketches *[32]int8)
	belowAVX2           func(indices []uint16, values []uint32, bound uint32, setBits *uint16) int
)
