//go:build !amd64

package simd

// This lets pool.go compile. It is never called, since active is below avx2 here.
func poolPairAVX2(_, _, _ *poolPoint, _, _ *poolShares, _ float32) { panic("no AVX2") }
