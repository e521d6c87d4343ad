package simd

import "image"

//go:generate go run ./gen -out area_amd64.s -stubs area_amd64.go -pkg simd area

// Rows is a grey image that is read from the top down. A row need only last until the next is asked for.
type Rows struct {
	Size image.Point
	Row  func(y int) []uint8
}

// RowsOf reads an image in place.
func RowsOf(img *image.Gray) Rows {
	w := img.Rect.Dx()
	return Rows{img.Rect.Size(), func(y int) []uint8 { return img.Pix[y*img.Stride:][:w] }}
}

// Shrink is [Rows.Resize] to the same shape with no side above the given one. It never enlarges.
func (src Rows) Shrink(side int) *image.Gray {
	w, h := src.Size.X, src.Size.Y
	if long := max(w, h); long > side {
		w, h = max(1, (w*side+long/2)/long), max(1, (h*side+long/2)/long)
	}
	return src.Resize(w, h)
}

// Resize returns a new image of w×h pixels, each the rounded mean of the area that it covers.
func (src Rows) Resize(w, h int) *image.Gray {
	out := image.NewGray(image.Rect(0, 0, w, h))
	if src.Size == out.Rect.Size() {
		for y := range h {
			copy(out.Pix[y*w:][:w], src.Row(y))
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
	columns, tally, means := make([]uint32, padded), make([]uint32, 1+padded), make([]float32, len(edges))
	scale := 1 / (float64(sw) * float64(sh))
	var row []uint8
	read := 0
	for y := range h {
		top, bottom := y*sh, (y+1)*sh
		for sy := top / h; sy*h < bottom; sy++ {
			if sy == read {
				row, read = src.Row(sy), read+1
			}
			addScaledBytes(columns[:sw], row, uint32(min(bottom, (sy+1)*h)-max(top, sy*h)))
		}
		drainColumns(tally[1:], columns)
		cellMeans(means, tally, edges, uint32(w), scale)
		emit(y, means[:w])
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
		before, after := tally[e[1]], tally[e[1]+1]
		beyond := int64(after-before) * int64(e[0])
		means[x] = float32(float64(int64(before-whole)*int64(unit)+beyond-part) * scale)
		whole, part = before, beyond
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

// addScaledBytes adds weight×src[i] to each sums[i].
func addScaledBytes(sums []uint32, src []byte, weight uint32) {
	checkLengths(len(sums), len(src))
	n := len(src) &^ 31
	addScaledBlocks(sums[:n], src[:n], weight)
	addScaledGo(sums[n:], src[n:], weight)
}

func addScaledGo(sums []uint32, src []byte, weight uint32) {
	sums = sums[:len(src)]
	for i, v := range src {
		sums[i] += weight * uint32(v)
	}
}

// drainColumnsGo sets tally[i] to the sum of the columns up to and including i, and clears them.
func drainColumnsGo(tally, columns []uint32) {
	var sum uint32
	for i, v := range columns {
		sum += v
		tally[i], columns[i] = sum, 0
	}
}
