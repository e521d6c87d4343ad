package simd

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
