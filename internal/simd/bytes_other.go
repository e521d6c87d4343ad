//go:build !amd64

package simd

// These let bytes.go compile. They are never called, since active is below avx2 here.
var (
	firstRiseAVX2       func(low, high []byte, step uint8) int
	maskedWindowSumAVX2 func(mask *[128]byte, tally []byte, windows *uint16, n int) uint32
	byteDistancesAVX2   func(out []uint32, query, keys *[256]byte)
	nibbleDistanceAVX2  func(a, b []byte) uint32
	dotInt8AVX2         func(a, b []int8) int32
	dotInt8VNNI         func(a, b []int8) int32
)
