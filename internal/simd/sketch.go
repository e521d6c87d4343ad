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
	if active >= avx2 && len(out) > 0 {
		sketchDistancesAVX2(out, query, &sketches[0])
		done = len(out) &^ 7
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

// Below returns the places of the values that are less than bound, in order. There must be room for all, and at most 65,536.
func Below(room []uint16, values []uint32, bound uint32) []uint16 {
	checkLengths(len(room), len(values))
	n := 0
	done := 0
	if active >= avx2 {
		n = belowAVX2(room, values, bound, &setBits()[0][0])
		done = len(values) &^ 7
	}
	for i := done; i < len(values); i++ {
		room[n] = uint16(i)
		n += int((uint64(values[i]) - uint64(bound)) >> 63) // a branch here could not be predicted
	}
	return room[:n]
}

// setBits lists the places of each byte's ones.
var setBits = sync.OnceValue(func() *[256][8]uint16 {
	table := new([256][8]uint16)
	for b := range table {
		for n, rest := 0, uint(b); rest != 0; n, rest = n+1, rest&(rest-1) {
			table[b][n] = uint16(bits.TrailingZeros(rest))
		}
	}
	return table
})
