package simd

import (
	"math/bits"
	"sync"
)

//go:generate go run ./gen -out sketch_amd64.s -stubs sketch_amd64.go -pkg simd sketch

// SketchDistances sets out[i] to the sum of the squared differences between query and sketches[i].
// A difference counts as 127 at most.
func SketchDistances(out []uint32, query *[32]int8, sketches [][32]int8) {
	checkLengths(len(out), len(sketches))
	done := 0
	switch {
	case len(out) == 0:
		return
	case active >= avx2:
		sketchDistancesAVX2(out, query, &sketches[0])
		done = len(out) &^ 7
	case active == neon:
		sketchDistancesNEON(out, query, &sketches[0])
		done = len(out)
	}
	for i := done; i < len(out); i++ {
		sum := 0
		for j, v := range &sketches[i] {
			d := int(v) - int(query[j])
			sum += min(d*d, 127*127)
		}
		out[i] = uint32(sum)
	}
}

// Below returns the indices of the values that are less than bound, in order. It writes them to indices,
// which must be as long as values. There may be at most 65,536 values.
func Below(indices []uint16, values []uint32, bound uint32) []uint16 {
	checkLengths(len(indices), len(values))
	n := 0
	done := 0
	if active >= avx2 {
		n = belowAVX2(indices, values, bound, &setBits()[0][0])
		done = len(values) &^ 7
	}
	for i := done; i < len(values); i++ {
		// Write every index, but move on only if its value is below the bound. A branch could not be predicted.
		indices[n] = uint16(i)
		n += int((uint64(values[i]) - uint64(bound)) >> 63)
	}
	return indices[:n]
}

// setBits returns a table that lists, for each byte, the positions of its one bits.
var setBits = sync.OnceValue(func() *[256][8]uint16 {
	table := new([256][8]uint16)
	for b := range table {
		n := 0
		for rest := uint(b); rest != 0; rest &= rest - 1 {
			table[b][n] = uint16(bits.TrailingZeros(rest))
			n++
		}
	}
	return table
})
