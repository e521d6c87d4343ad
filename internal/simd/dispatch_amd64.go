package simd

// Every kernel is called directly, because a call through a function value would move its
// operands to the heap.

func mulPanel(
	c []float32, cStride int,
	a []float32, aStride int,
	panel []float32, panelStride int,
	start []float32, startStride int,
	rows, depth int,
) {
	switch active {
	case avx512:
		mulPanelAVX512(c, cStride, a, aStride, panel, panelStride, start, startStride, rows, depth)
	case avx2:
		mulPanelAVX2(c, cStride, a, aStride, panel, panelStride, start, startStride, rows, depth)
	default:
		mulPanelGo(c, cStride, a, aStride, panel, panelStride, start, startStride, rows, depth)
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

func mulPanel16(
	c []float32, cStride int,
	a []int16, aStride int,
	panel []int16,
	start []float32, startStride int,
	rows, depth int,
	rowScale []float32, columns *panelColumns,
) {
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

func softmaxBlocks(m []float32, mStride, cols int, scratch []float32) {
	switch active {
	case avx512:
		softmaxAVX512(m, mStride, cols, scratch)
	case avx2:
		softmaxAVX2(m, mStride, cols, scratch)
	default:
		softmaxGo(m, mStride, cols, scratch)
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

func scaleBlocks(dst, src []float32, factor float32) {
	switch active {
	case avx512:
		scaleAVX512(dst, src, factor)
	case avx2:
		scaleAVX2(dst, src, factor)
	default:
		scaleGo(dst, src, factor)
	}
}

func signedRootBlocks(v []float32) {
	switch active {
	case avx512:
		signedRootAVX512(v)
	case avx2:
		signedRootAVX2(v)
	default:
		signedRootGo(v)
	}
}

func gradientBlocks(dst []float32, dstStride int, above, row, below []float32) {
	switch active {
	case avx512:
		gradientsAVX512(dst, dstStride, above, row, below)
	case avx2:
		gradientsAVX2(dst, dstStride, above, row, below)
	default:
		gradientsGo(dst, dstStride, above, row, below)
	}
}

func sampleBlocks(dst, src []float32, stride int32, x, y, dx, dy, right, bottom float32) {
	if active >= avx2 {
		sampleAVX2(dst, src, stride, x, y, dx, dy, right, bottom)
	} else {
		sampleGo(dst, src, stride, x, y, dx, dy, right, bottom)
	}
}

// rampBlocks has no plain Go version, because without vectors a look-up in the table is faster.
func rampBlocks(sums, cells []uint16, r *ramp) {
	switch {
	case active == avx512:
		rampAVX512(sums, cells, r.mask, r.flip, r.first, r.span, r.slope, r.offset)
	case r.fixed != nil:
		slopeHigh := uint16(r.fixed.slope >> 16)
		slopeLow := uint16(r.fixed.slope)
		fixedRampAVX2(sums, cells, r.mask, r.flip, r.first, r.span, r.fixed.lead, slopeHigh, slopeLow, r.fixed.base)
	default:
		rampAVX2(sums, cells, r.mask, r.flip, r.first, r.span, r.slope, r.offset)
	}
}

func tallyColumns(tally, owed []uint32, whole, cut []uint16, h, part uint32) {
	switch active {
	case avx512:
		tallyColumnsAVX512(tally, owed, whole, cut, h, part)
	case avx2:
		tallyColumnsAVX2(tally, owed, whole, cut, h, part)
	default:
		tallyColumnsGo(tally, owed, whole, cut, h, part)
	}
}

func cellMeans(means []float32, tally []uint32, edges []edge, unit uint32, scale float64) {
	if active >= avx2 {
		cellMeansAVX2(means, tally, edges, unit, scale)
	} else {
		cellMeansGo(means, tally, edges, unit, scale)
	}
}
