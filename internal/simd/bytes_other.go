//go:build !amd64

package simd

// These let bytes.go compile. They are never called, since active is always plainGo here.
var (
	addScaledBytesAVX2  func(sums []uint32, src []byte, weight uint32)
	maskedWindowSumAVX2 func(mask *[128]byte, tally []byte, windows *uint16, n int) uint32
	byteDistancesAVX2   func(out []uint32, query, keys *[256]byte)
	dotInt8AVX2         func(a, b []int8) int32
)
