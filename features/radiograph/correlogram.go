package radiograph

import (
	"encoding/binary"
	"math"

	"example.com/akin/internal/simd"
)

// radii are the upper ends of the paper's 12 distance intervals, in pixels. Each starts where the last one ends.
var radii = [...]int{2, 4, 6, 8, 12, 16, 26, 36, 46, 56, 76, reach}

const (
	reach = 100
	// tallyStride leaves a gap between rows that no window can cross.
	tallyStride = PaperSide + reach
)

// tallyView is the part of a tally that windows can address.
type tallyView = [1<<16 + PaperSide]uint8

// A Correlogram holds the 324 values of the paper's section 2.2: for each class, the share of its
// pixel pairs whose Euclidean distance falls in each interval (low, high].
type Correlogram [Classes][len(radii)]float32

// halfDiscs holds, for each radius and each row from a pixel's own downwards, the pixels that
// come after it within that radius, as a window on the tally.
var halfDiscs = func() (discs [len(radii)][]simd.Window) {
	for i, r := range radii {
		discs[i] = []simd.Window{{reach + 1, uint16(reach + r + 1)}}
		for dy := 1; dy <= r; dy++ {
			centre, dx := dy*tallyStride+reach, int(math.Sqrt(float64(r*r-dy*dy)))
			discs[i] = append(discs[i], simd.Window{uint16(centre - dx), uint16(centre + dx + 1)})
		}
	}
	return discs
}()

// Correlogram counts every pair exactly, without visiting it. A running tally of a class's pixels
// gives their number in any stretch of a row by one subtraction, and a disc is a stack of such stretches.
func (m *ClassMap) Correlogram() *Correlogram {
	var (
		masks   [len(occurring)][classSide][PaperSide]uint8
		inRow   [len(occurring)][classSide]int
		ordinal [Classes]int
	)
	for i, c := range occurring {
		ordinal[c] = i
	}
	for y := range m {
		for x, c := range &m[y] {
			masks[ordinal[c]][y][x] = 0xff
			inRow[ordinal[c]][y]++
		}
	}
	var out Correlogram
	tally := make([]uint8, classSide*tallyStride+len(tallyView{}))
	for i, c := range occurring {
		fillTally(tally[reach:], &masks[i])
		var within [len(radii)]int
		members := 0
		for y, n := range &inRow[i] {
			if n == 0 {
				continue
			}
			members += n
			for r, disc := range &halfDiscs {
				within[r] += simd.MaskedWindowSum(&masks[i][y], (*tallyView)(tally[y*tallyStride:]), disc[:min(len(disc), classSide-y)])
			}
		}
		pairs, nearer := max(1, members*(members-1)/2), 0
		for r, n := range within {
			out[c][r] = float32(float64(n-nearer) / float64(pairs))
			nearer = n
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
			before -= mark // a mark is −1
		}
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
