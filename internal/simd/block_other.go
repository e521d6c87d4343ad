//go:build !amd64

package simd

// This lets block.go compile. It is never called, since active is below avx2 here.
var blockDistanceAVX2 func(a, b *[32]byte) uint32
