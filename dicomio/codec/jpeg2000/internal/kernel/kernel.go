// Package kernel holds the inner loops of the JPEG 2000 decoder: the magnitudes and signs of an HTJ2K
// code-block, and the steps that lead from wavelet coefficients to samples.
//
// Each kernel takes a row. On a processor with AVX2, assembly does the whole vectors in the row and plain
// Go does the rest. The program in gen writes the assembly; run "go generate" after changing it.
package kernel

import "example.com/akin/internal/simd"

// lanes is the number of 32-bit values in a vector of AVX2.
const lanes = 8

// useAssembly is a variable so that tests can compare the assembly with plain Go.
var useAssembly = simd.HasAVX2()

// inVectors returns how many of n values of 32 bits the assembly takes: those that fill whole vectors.
func inVectors(n int) int {
	if !useAssembly {
		return 0
	}
	return n &^ (lanes - 1)
}
