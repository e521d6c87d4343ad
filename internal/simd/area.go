package simd

import "image"

//go:generate go run ./gen -out area_amd64.s -stubs area_amd64.go -pkg simd area

// Rows is a grey image that is read from the top down, each row once.
type Rows struct {
	Size image.Point
	// Add adds the levels of a row, from 0 to 255, to as many sums.
	Add func(y int, sums []uint16)
}

// RowsOf reads an image in place.
func RowsOf(img *image.Gray) Rows {
	return Rows{Size: img.Rect.Size(), Add: func(y int, sums []uint16) { addBytes(sums, img.Pix[y*img.Stride:][:len(sums)]) }}
}

// Shrink is [Rows.Resize] to the same shape with no side above the given one. It never enlarges.
func (src Rows) Shrink(side int) *image.Gray {
	w, h := src.Size.X, src.Size.Y
	long := max(w, h)
	if long > side {
		w, h = max(1, (w*side+long/2)/long), max(1, (h*side+long/2)/long)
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
	sw, sh := src.Size.X, src.Size.Y
	if sw <= 0 || sh <= 0 {
		return
	}
	// Lengths are counted in units of which a source pixel has w×h and a cell sw×sh.
	edges := make([]edge, roundUp(w, 4))
	for x := range w {
		edges[x] = edge{uint32((x + 1) * sw % w), uint32((x + 1) * sw / w)}
	}
	padded := roundUp(sw+1, floatBlock)
	tally := make([]uint32, 1+padded)
	means := make([]float32, len(edges))
	// A column of a cell is h times its whole rows, and part of the row that its lower edge cuts.
	// The next cell counts that row as whole, and owes the part.
	whole := make([]uint16, padded)
	cut := make([]uint16, padded)
	owed := make([]uint32, padded)
	read := 0
	cutRow := -1
	for y := range h {
		end, part := (y+1)*sh/h, (y+1)*sh%h
		if cutRow >= 0 && cutRow < end {
			whole, cut, cutRow = cut, whole, -1
		}
		for summed := 1; read < end; read, summed = read+1, summed+1 {
			if summed%256 == 0 { // lest 16 bits overflow
				for x, sum := range whole {
					owed[x] = owed[x] - uint32(h)*uint32(sum)
					whole[x] = 0
				}
			}
			src.Add(read, whole[:sw])
		}
		if part > 0 && read == end {
			src.Add(end, cut[:sw])
			read = end + 1
			cutRow = end
		}
		tallyColumns(tally[1:], owed, whole, cut, uint32(h), uint32(part))
		cellMeans(means, tally, edges, uint32(w), 1/(float64(sw)*float64(sh)))
		emit(y, means[:w])
	}
}

// tallyColumnsGo sets tally[i] to the sum of a cell's columns up to and including i. It clears whole, and notes what is owed.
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

// An edge tells where a cell ends: so many units into a source pixel, whose number comes second.
type edge = [2]uint32

// cellMeansGo takes each cell's sum from a running tally of the columns. The tally may wrap around, as long as
// one cell's columns sum to less than 2³². They do in a working copy of any image with sides of up to 65,535.
func cellMeansGo(means []float32, tally []uint32, edges []edge, unit uint32, scale float64) {
	var whole uint32
	var part int64
	for x, e := range edges {
		before := tally[e[1]]
		after := tally[e[1]+1]
		beyond := int64(after-before) * int64(e[0])
		means[x] = float32(float64(int64(before-whole)*int64(unit)+beyond-part) * scale)
		whole = before
		part = beyond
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

// drainBytes moves values from 0 to 255 to dst, and clears them.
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
