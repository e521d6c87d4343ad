//go:build !amd64

package simd

// Only amd64 has assembly for these.
var (
	signedRootBlocks = signedRootGo
	gradientBlocks   = gradientsGo
	sampleBlocks     = sampleGo
	tallyColumns     = tallyColumnsGo
	cellMeans        = cellMeansGo
)

// These are never called, since active is below avx2 here.
var (
	rampBlocks       func(sums, cells []uint16, r *ramp)
	weaveAVX2        func(cells []uint16, high, low []byte)
	addBytesAVX2     func(sums []uint16, src []byte)
	packBytesAVX2    func(dst []uint8, src []uint16)
	roundToBytesAVX2 func(dst []uint8, src []float32)
)
