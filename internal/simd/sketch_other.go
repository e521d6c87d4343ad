//go:build !amd64

package simd

// This lets sketch.go compile. It is never called, since active is always plainGo here.
var sketchDistancesAVX2 func(out []uint32, query, sketches *[32]int8)
