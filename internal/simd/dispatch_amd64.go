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

func quantizeBlocks(dst []int16, src []float32, factor float32) {
	switch active {
	case avx512:
		quantizeAVX512(dst, src, factor)
	case avx2:
		quantizeAVX2(dst, src, factor)
	default:
		quantizeGo(dst, src, factor)
	}
}

func mulPanel16(c []float32, cStride int, a []int16, aStride int, panel []int16, start []float32, startStride, rows, depth int, rowScale []float32, columns *panelColumns) {
	switch {
	case active == avx512 && hasVNNI:
		mulPanel16VNNI(c, cStride, a, aStride, panel, start, startStride, rows, depth, rowScale, columns)
	case active == avx512:
		mulPanel16AVX512(c, cStride, a, aStride, panel, start, startStride, rows, depth, rowScale, columns)
	case active == avx2:
		mulPanel16AVX2(c, cStride, a, aStride, panel, start, startStride, rows, depth, rowScale, columns)
	default:
		mulPanel16Go(c, cStride, a, aStride, panel, start, startStride, rows, depth, rowScale, columns)
	}
}

func softmaxBlocks(v []float32) {
	switch active {
	case avx512:
		softmaxAVX512(v)
	case avx2:
		softmaxAVX2(v)
	default:
		softmaxGo(v)
	}
}

func geluBlocks(v []float32) {
	switch active {
	case avx512:
		geluAVX512(v)
	case avx2:
		geluAVX2(v)
	default:
		geluGo(v)
	}
}

func layerNormBlocks(dst, src, gain, bias []float32, perValue, epsilon float32) {
	switch active {
	case avx512:
		layerNormAVX512(dst, src, gain, bias, perValue, epsilon)
	case avx2:
		layerNormAVX2(dst, src, gain, bias, perValue, epsilon)
	default:
		layerNormGo(dst, src, gain, bias, perValue, epsilon)
	}
}
