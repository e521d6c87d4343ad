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
)
