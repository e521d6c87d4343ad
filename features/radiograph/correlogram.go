package radiograph

import (
	"encoding/binary"
	"math"

	"example.com/akin/internal/simd"
)

// radii are the upper ends of the paper's 12 distance intervals, in pixels. Each starts where the last one ends.
var radii = [...]int{2, 4, 6, 8, 12, 16, 26, 36, 46, 56, 76, maxRadius}

const maxRadius = 100

// A tally holds, for each pixel in reading order, how many pixels of one class come before it. The number in any
// stretch of a row is then the difference between two of its values.
//
// tallyStride is the distance between its rows. It leaves a gap so wide that no stretch reaches into another row.
const tallyStride = PaperSide + maxRadius

// tallyView is the part of a tally that a simd.Window can address.
type tallyView = [1<<16 + PaperSide]uint8

// A Correlogram holds the 324 values of the paper's section 2.2: for each class, the share of its
// pixel pairs whose Euclidean distance falls in each interval (low, high].
type Correlogram [Classes][len(radii)]float32

// halfDiscs describes, for each radius, the pixels within that radius of a pixel that come after it in reading order.
// It has a window on the tally for each row, from the pixel's own downwards. Looking only forwards counts each pair
// once. The offsets are shifted by maxRadius, so that none is negative.
var halfDiscs = func() (discs [len(radii)][]simd.Window) {
	for i, r := range radii {
		ownRow := simd.Window{maxRadius + 1, uint16(maxRadius + r + 1)}
		discs[i] = []simd.Window{ownRow}
		for dy := 1; dy <= r; dy++ {
			centre := dy*tallyStride + maxRadius
			dx := int(math.Sqrt(float64(r*r - dy*dy)))
			discs[i] = append(discs[i], simd.Window{uint16(centre - dx), uint16(centre + dx + 1)})
		}
	}
	return discs
}()

// Correlogram counts every pair exactly, without visiting it. A running tally of a class's pixels
// gives their number in any stretch of a row by one subtraction, and a disc is a stack of such stretches.
func (m *ClassMap) Correlogram() *Correlogram {
	var (
		// masks has an image for each class that occurs, which is 0xff at that class's pixels.
		masks [len(occurring)][classSide][PaperSide]uint8
		// rowCounts is the number of such pixels in each row.
		rowCounts [len(occurring)][classSide]int
		// indexOf is the index of each class in occurring.
		indexOf [Classes]int
	)
	for i, class := range occurring {
		indexOf[class] = i
	}
	for y := range m {
		for x, class := range &m[y] {
			masks[indexOf[class]][y][x] = 0xff
			rowCounts[indexOf[class]][y]++
		}
	}
	var out Correlogram
	tally := make([]uint8, classSide*tallyStride+len(tallyView{}))
	for i, class := range occurring {
		fillTally(tally[maxRadius:], &masks[i])
		// pairsWithin counts the pairs that are no farther apart than each radius.
		var pairsWithin [len(radii)]int
		members := 0
		for y, n := range &rowCounts[i] {
			if n == 0 {
				continue
			}
			members += n
			fromRow := (*tallyView)(tally[y*tallyStride:])
			for r, disc := range &halfDiscs {
				insideImage := disc[:min(len(disc), classSide-y)]
				pairsWithin[r] += simd.MaskedWindowSum(&masks[i][y], fromRow, insideImage)
			}
		}
		allPairs := max(1, members*(members-1)/2)
		nearerPairs := 0
		for r, n := range pairsWithin {
			out[class][r] = float32(float64(n-nearerPairs) / float64(allPairs))
			nearerPairs = n
		}
	}
	return &out
}

// fillTally sets each place to the number of marked pixels before it, modulo 256. No window holds
// more than a row's 127, so differences are exact.
func fillTally(tally []uint8, mask *[classSide][PaperSide]uint8) {
	var before uint8
	for y := range mask {
		row := (*[tallyStride]uint8)(tally[y*tallyStride:])
		for x, mark := range &mask[y] {
			row[x] = before
			// A mark is 0xff, which is −1 modulo 256, so subtracting it adds 1.
			before -= mark
		}
		// The gap after the row repeats the count, four bytes at a time.
		for x := PaperSide; x < tallyStride; x += 4 {
			binary.LittleEndian.PutUint32(row[x:], uint32(before)*0x01010101)
		}
	}
}

// Distance is the sum of absolute differences. The formula is garbled in the paper's text.
func (c *Correlogram) Distance(d *Correlogram) float64 {
	var sum float32
	for _, class := range occurring {
		for r := range radii {
			sum += simd.Abs(c[class][r] - d[class][r])
		}
	}
	return float64(sum)
}
