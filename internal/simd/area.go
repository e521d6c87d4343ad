package simd

import "image"

//go:generate go run ./gen -out area_amd64.s -stubs area_amd64.go -pkg simd area

// Rows is a grey image that is read from the top down, each row once.
type Rows struct {
	Size image.Point
	// Add adds each level of row y, from 0 to 255, to the sum for its column.
	Add func(y int, sums []uint16)
}

// RowsOf reads an image in place.
func RowsOf(img *image.Gray) Rows {
	add := func(y int, sums []uint16) {
		addBytes(sums, img.Pix[y*img.Stride:][:len(sums)])
	}
	return Rows{Size: img.Rect.Size(), Add: add}
}

// Shrink is [Rows.Resize] to the same shape with no side above the given one. It never enlarges.
func (src Rows) Shrink(side int) *image.Gray {
	w, h := src.Size.X, src.Size.Y
	long := max(w, h)
	if long > side {
		w = max(1, (w*side+long/2)/long)
		h = max(1, (h*side+long/2)/long)
	}
	return src.Resize(w, h)
}

// Resize returns a new image of w×h pixels, each the rounded mean of the area that it covers.
func (src Rows) Resize(w, h int) *image.Gray {
	out := image.NewGray(image.Rect(0, 0, w, h))
	if src.Size == out.Rect.Size() {
		row := make([]uint16, w)
		for y := range h {
			src.Add(y, row)
			drainBytes(out.Pix[y*w:][:w], row)
		}
		return out
	}
	src.AreaMeans(w, h, func(y int, means []float32) { roundToBytes(out.Pix[y*w:][:w], means) })
	return out
}

// AreaMeans lays a w×h grid over the image and calls emit with the mean of every cell, a row at a time.
// The sums are whole numbers, so every processor gives the same result. An empty image emits nothing.
func (src Rows) AreaMeans(w, h int, emit func(y int, means []float32)) {
	srcW, srcH := src.Size.X, src.Size.Y
	if srcW <= 0 || srcH <= 0 {
		return
	}
	// Lengths are counted in units so small that all edges are whole numbers:
	// a source pixel is w×h of them, and a cell srcW×srcH.
	edges := make([]edge, roundUp(w, 4))
	for x := range w {
		right := (x + 1) * srcW
		edges[x] = edge{uint32(right % w), uint32(right / w)}
	}
	padded := roundUp(srcW+1, floatBlock)
	tally := make([]uint32, 1+padded) // the running sum across the columns of one row of cells
	means := make([]float32, len(edges))
	// Within a cell, a column sums to h times its whole rows, plus a part of the row that the cell's lower
	// edge cuts. The cell below counts that row as whole, and so must subtract the part: it owes it.
	whole := make([]uint16, padded)
	cut := make([]uint16, padded)
	owed := make([]uint32, padded)
	read := 0    // the number of source rows that have been read
	cutRow := -1 // the source row that cut holds, if any
	for y := range h {
		// The lower edge of these cells lies part units into the source row end.
		bottom := (y + 1) * srcH
		end := bottom / h
		part := bottom % h
		if cutRow >= 0 && cutRow < end {
			// The row that was cut is the first whole row of these cells.
			whole, cut = cut, whole
			cutRow = -1
		}
		for summed := 1; read < end; summed++ {
			if summed%256 == 0 {
				// Before 16 bits can overflow, move the sums into owed, as negative amounts.
				for x, sum := range whole {
					owed[x] -= uint32(h) * uint32(sum)
					whole[x] = 0
				}
			}
			src.Add(read, whole[:srcW])
			read++
		}
		if part > 0 && read == end {
			src.Add(end, cut[:srcW])
			read = end + 1
			cutRow = end
		}
		tallyColumns(tally[1:], owed, whole, cut, uint32(h), uint32(part))
		cellMeans(means, tally, edges, uint32(w), 1/(float64(srcW)*float64(srcH)))
		emit(y, means[:w])
	}
}

// tallyColumnsGo sets tally[i] to the sum of the columns up to and including i, within one row of cells.
// It clears whole, and sets owed to the part of the cut row that the cells below must subtract.
func tallyColumnsGo(tally, owed []uint32, whole, cut []uint16, h, part uint32) {
	var sum uint32
	for i := range owed {
		share := part * uint32(cut[i])
		sum += h*uint32(whole[i]) + share - owed[i]
		tally[i] = sum
		owed[i] = share
		whole[i] = 0
	}
}

// An edge is where a cell ends on the right: the number of units into a source pixel, and then that pixel's column.
type edge = [2]uint32

// cellMeansGo takes each cell's sum from a running tally of the columns. The tally may wrap around, as long as
// one cell's columns sum to less than 2³². They do in a working copy of any image with sides of up to 65,535.
func cellMeansGo(means []float32, tally []uint32, edges []edge, unit uint32, scale float64) {
	// These describe the left edge of a cell: the tally before the pixel that it cuts, and the part of that pixel.
	var leftTally uint32
	var leftPart int64
	for x, e := range edges {
		units, column := e[0], e[1]
		before := tally[column]
		after := tally[column+1]
		part := int64(after-before) * int64(units)
		sum := int64(before-leftTally)*int64(unit) + part - leftPart
		means[x] = float32(float64(sum) * scale)
		leftTally = before
		leftPart = part
	}
}

// roundToBytes rounds values from 0 to 255, halves upwards.
func roundToBytes(dst []uint8, src []float32) {
	done := 0
	if active >= avx2 {
		done = wholeBlocks(len(dst))
		roundToBytesAVX2(dst, src[:done])
	}
	for i := done; i < len(dst); i++ {
		dst[i] = uint8(src[i] + 0.5)
	}
}

func addBytes(sums []uint16, src []byte) {
	checkLengths(len(sums), len(src))
	done := 0
	if active >= avx2 {
		done = wholeBlocks(len(src))
		addBytesAVX2(sums, src[:done])
	}
	for i := done; i < len(src); i++ {
		sums[i] += uint16(src[i])
	}
}

// drainBytes copies values from 0 to 255 to dst, and then clears src.
func drainBytes(dst []uint8, src []uint16) {
	checkLengths(len(dst), len(src))
	done := 0
	if active >= avx2 {
		done = wholeBlocks(len(src))
		packBytesAVX2(dst, src[:done])
	}
	for i := done; i < len(src); i++ {
		dst[i] = uint8(src[i])
	}
	clear(src)
}
