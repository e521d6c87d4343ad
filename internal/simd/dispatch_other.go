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
	addScaledBlocks  = addScaledGo
	gradientBlocks   = gradientsGo
	sampleBlocks     = sampleGo
	drainColumns     = drainColumnsGo
	cellMeans        = cellMeansGo
)

// These are never called, since active is always plainGo here.
var (
	rampBlocks       func(dst []uint8, cells []uint16, mask, flip, first, span uint16, slope, offset float32)
	weaveAVX2        func(cells []uint16, high, low []byte)
	roundToBytesAVX2 func(dst []uint8, src []float32)
)
