//go:build !amd64

package simd

const hasAssembly = false

var (
	mulPanel  = mulPanelGo
	dotBlocks = dotGo
	expBlocks = expGo
)
