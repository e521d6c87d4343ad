//go:build !amd64 && !arm64

package simd

var (
	mulPanel        = mulPanelGo
	mulPanel16      = mulPanel16Go
	dotBlocks       = dotGo
	expBlocks       = expGo
	quantizeBlocks  = quantizeGo
	softmaxBlocks   = softmaxGo
	geluBlocks      = geluGo
	layerNormBlocks = layerNormGo
	scaleBlocks     = scaleGo
)
