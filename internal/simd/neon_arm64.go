package simd

// These are the kernels for arm64. They are written by hand, as avo knows only amd64.

//go:noescape
func mulTileNEON(
	c []float32, cStride int,
	a []float32, aStride int,
	panel []float32, panelStride int,
	start []float32, startStride int,
	depth int,
)

// mulTile16NEON needs a depth that is a multiple of 4.
//
//go:noescape
func mulTile16NEON(
	c []float32, cStride int,
	a []int16, aStride int,
	panel []int16,
	start []float32, startStride int,
	depth int,
	rowScale []float32, rowScaleStride int,
	columns []float32,
)

//go:noescape
func dotNEON(a, b []float32) float32

//go:noescape
func scaleNEON(dst, src []float32, factor float32)

//go:noescape
func quantizeNEON(dst []int16, src []float32, factor float32)

//go:noescape
func expNEON(dst, src []float32)

//go:noescape
func softmaxNEON(m []float32, mStride, cols, rows int)

//go:noescape
func geluNEON(v []float32)

//go:noescape
func layerNormNEON(dst, src, gain, bias []float32, perValue, epsilon float32)

//go:noescape
func dotInt8NEON(a, b []int8) int32

//go:noescape
func byteDistancesNEON(out []uint32, query, keys *[256]byte)

//go:noescape
func nibbleDistanceNEON(a, b []byte) uint32

//go:noescape
func sketchDistancesNEON(out []uint32, query, sketches *[32]int8)

//go:noescape
func blockDistanceNEON(a, b *[32]byte) uint32

//go:noescape
func poolPairNEON(sums, a, b *[48]float32, aShares, bShares *[128]float32, negligible float32)
