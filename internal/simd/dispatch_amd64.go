package simd

const hasAssembly = true

// Every kernel is called directly, because a call through a function value would move its
// operands to the heap.

func mulPanel(c []float32, cStride int, a []float32, aStride int, panel, start []float32, startStride, rows, depth int) {
	switch active {
	case avx512:
		mulPanelAVX512(c, cStride, a, aStride, panel, start, startStride, rows, depth)
	case avx2:
		mulPanelAVX2(c, cStride, a, aStride, panel, start, startStride, rows, depth)
	default:
		mulPanelGo(c, cStride, a, aStride, panel, start, startStride, rows, depth)
	}
}

func dotBlocks(a, b []float32) float32 {
	switch active {
	case avx512:
		return dotAVX512(a, b)
	case avx2:
		return dotAVX2(a, b)
	default:
		return dotGo(a, b)
	}
}

func expBlocks(dst, src []float32) {
	switch active {
	case avx512:
		expAVX512(dst, src)
	case avx2:
		expAVX2(dst, src)
	default:
		expGo(dst, src)
	}
}
