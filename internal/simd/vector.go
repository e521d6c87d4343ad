package simd

import (
	"fmt"
	"math"
)

//go:generate go run ./gen -out dot_amd64.s -stubs dot_amd64.go -pkg simd dot
//go:generate go run ./gen -out exp_amd64.s -stubs exp_amd64.go -pkg simd exp
//go:generate go run ./gen -out vector_amd64.s -stubs vector_amd64.go -pkg simd vector

// floatBlock divides the length of every slice that a vector kernel is given.
const floatBlock = 16

// wholeBlocks returns how many of n values fill whole blocks.
func wholeBlocks(n int) int { return n - n%floatBlock }

func checkLengths(a, b int) {
	if a != b {
		panic(fmt.Sprintf("simd: vectors of %d and %d values", a, b))
	}
}

func checkMultiple(n, unit int) {
	if n%unit != 0 {
		panic(fmt.Sprintf("simd: %d values are not a multiple of %d", n, unit))
	}
}

// Dot returns the inner product of two vectors of one length.
func Dot(a, b []float32) float32 {
	checkLengths(len(a), len(b))
	n := wholeBlocks(len(a))
	return dotBlocks(a[:n], b[:n]) + dotGo(a[n:], b[n:])
}

func dotGo(a, b []float32) (sum float32) {
	for i, v := range a {
		sum += v * b[i]
	}
	return sum
}

// Exp sets dst[i] to e to the power src[i], within 4 parts in 10⁷. The two may be the same slice.
// Powers below −87.3 may give 0, and those above 88.3 may give +Inf.
func Exp(dst, src []float32) {
	checkLengths(len(dst), len(src))
	n := wholeBlocks(len(src))
	expBlocks(dst[:n], src[:n])
	if n < len(src) {
		// The last values take the same path, so that a result does not depend on its position.
		var tail [floatBlock]float32
		copy(tail[:], src[n:])
		expBlocks(tail[:], tail[:])
		copy(dst[n:], tail[:])
	}
}

func expGo(dst, src []float32) {
	for i, v := range src {
		dst[i] = float32(math.Exp(float64(v)))
	}
}

// Scale sets dst to src times factor. The two may be the same slice, whose length must be a multiple of 16.
func Scale(dst, src []float32, factor float32) {
	checkLengths(len(dst), len(src))
	checkMultiple(len(src), floatBlock)
	scaleBlocks(dst, src, factor)
}

func scaleGo(dst, src []float32, factor float32) {
	for i, v := range src {
		dst[i] = v * factor
	}
}

// SignedRoot replaces each value with the square root of its size, and keeps its sign. Sizes
// below 10⁻¹² go to 0 in a straight line. The length must be a multiple of 16.
func SignedRoot(v []float32) {
	checkMultiple(len(v), floatBlock)
	signedRootBlocks(v)
}

func signedRootGo(v []float32) {
	for i, x := range v {
		v[i] = x / float32(math.Sqrt(float64(Abs(x)+1e-12)))
	}
}
