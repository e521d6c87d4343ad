package simd

// A kernel for products computes one tile of this size.
const (
	neonTileRows    = 4
	neonTileColumns = 16
)

// nextTile returns the height of the next tile, and what its strides are multiplied by. The last rows are taken one at
// a time, as a tile whose strides are 0.
func nextTile(rowsLeft int) (height, spread int) {
	if rowsLeft < neonTileRows {
		return 1, 0
	}
	return neonTileRows, 1
}

func mulPanel(
	c []float32, cStride int,
	a []float32, aStride int,
	panel []float32, panelStride int,
	start []float32, startStride int,
	rows, depth int,
) {
	// With no depth, a and the panel may be empty.
	if active != neon || depth == 0 {
		mulPanelGo(c, cStride, a, aStride, panel, panelStride, start, startStride, rows, depth)
		return
	}
	for i := 0; i < rows; {
		height, spread := nextTile(rows - i)
		for j := 0; j < panelWidth; j += neonTileColumns {
			mulTileNEON(
				c[i*cStride+j:], spread*cStride,
				a[i*aStride:], spread*aStride,
				panel[j:], panelStride,
				start[i*startStride+j:], spread*startStride,
				depth,
			)
		}
		i += height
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
	if active != neon || depth == 0 {
		mulPanel16Go(c, cStride, a, aStride, panel, start, startStride, rows, depth, rowScale, columns)
		return
	}
	for i := 0; i < rows; {
		height, spread := nextTile(rows - i)
		for j := 0; j < panelWidth; j += neonTileColumns {
			mulTile16NEON(
				c[i*cStride+j:], spread*cStride,
				a[2*i*aStride:], spread*aStride,
				panel[2*j:],
				start[i*startStride+j:], spread*startStride,
				depth,
				rowScale[i:], spread,
				columns[j:],
			)
		}
		i += height
	}
}

func dotBlocks(a, b []float32) float32 {
	if active == neon {
		return dotNEON(a, b)
	}
	return dotGo(a, b)
}

func expBlocks(dst, src []float32) {
	if active == neon {
		expNEON(dst, src)
	} else {
		expGo(dst, src)
	}
}

func quantizeBlocks(dst []int16, src []float32, factor float32) {
	if active == neon {
		quantizeNEON(dst, src, factor)
	} else {
		quantizeGo(dst, src, factor)
	}
}

func softmaxBlocks(m []float32, mStride, cols int, scratch []float32) {
	if active == neon {
		softmaxNEON(m, mStride, cols, len(scratch))
	} else {
		softmaxGo(m, mStride, cols, scratch)
	}
}

func geluBlocks(v []float32) {
	if active == neon {
		geluNEON(v)
	} else {
		geluGo(v)
	}
}

func layerNormBlocks(dst, src, gain, bias []float32, perValue, epsilon float32) {
	if active == neon {
		layerNormNEON(dst, src, gain, bias, perValue, epsilon)
	} else {
		layerNormGo(dst, src, gain, bias, perValue, epsilon)
	}
}

func scaleBlocks(dst, src []float32, factor float32) {
	if active == neon {
		scaleNEON(dst, src, factor)
	} else {
		scaleGo(dst, src, factor)
	}
}
