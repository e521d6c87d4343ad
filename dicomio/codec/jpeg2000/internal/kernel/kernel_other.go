//go:build !amd64

package kernel

// These let wavelet.go and magsgn.go compile. They are never called, since useAssembly is always false here.
var (
	liftIntegersAVX2       func(row, before, after []int32, sign int32, shift uint32)
	liftRealsAVX2          func(row, before, after []float32, weight float32)
	interleaveIntegersAVX2 func(dst, even, odd []int32)
	interleaveRealsAVX2    func(dst, even, odd []float32)
	dequantiseIntegersAVX2 func(dst []int32, src []uint32)
	dequantiseRealsAVX2    func(dst []float32, src []uint32, halfStep float32)
	narrowIntegersAVX2     func(dst []uint16, src []int32, low, high, shift int32)
	narrowRealsAVX2        func(dst []uint16, src []float32, low, high, shift int32)

	magSgnAVX2 func(
		top, bottom []uint32, quads []uint16, residuals []uint8, above []uint32, code []byte,
		lastWord, plane, from uint32,
	) (at, west, largest uint32)
)
