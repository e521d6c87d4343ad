//go:build !amd64

package simd

const hasAssembly = false

var (
	mulPanel  = mulPanelGo
	dotBlocks = dotGo
	expBlocks = expGo

	quantizeBlocks = quantizeGo
	mulPanel16     = mulPanel16Go

	softmaxBlocks   = softmaxGo
	geluBlocks      = geluGo
	layerNormBlocks = layerNormGo

	scaleBlocks      = scaleGo
	signedRootBlocks = signedRootGo
	gradientBlocks   = gradientsGo
	sampleBlocks     = sampleGo
	tallyColumns     = tallyColumnsGo
	cellMeans        = cellMeansGo
)

// These are never called, since active is always plainGo here.
var (
	rampBlocks       func(sums, cells []uint16, r *ramp)
	weaveAVX2        func(cells []uint16, high, low []byte)
	addBytesAVX2     func(sums []uint16, src []byte)
	packBytesAVX2    func(dst []uint8, src []uint16)
	roundToBytesAVX2 func(dst []uint8, src []float32)
)
