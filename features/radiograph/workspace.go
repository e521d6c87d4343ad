package radiograph

import (
	"sync"

	"example.com/akin/internal/simd"
)

// A workspace holds the intermediate results of one image, in about a megabyte. Reusing it keeps
// them in the processor's cache; clearing fresh memory would take as long as the arithmetic.
type workspace struct {
	// pools belongs to the vocabulary's method shapes. It comes first, where it is aligned with the lines of the cache.
	pools [2]simd.Pool

	// These belong to Cues: a tilted plane, its shape vectors, and the sums over all tilts.
	tilted, shapes, evenAndOdd simd.Matrix

	// blurredDown is the result of the first pass of reduce.
	blurredDown simd.Matrix
	// reduced is a plane that has been reduced for grids or for key.
	reduced simd.Matrix

	// These belong to gradientsOf.
	gradients, line simd.Matrix
	// cells is the result of grids.
	cells [len(cellGrids)]simd.Matrix

	// These belong to cellRoots and eachPatch.
	roots, totals, strip simd.Matrix

	// These belong to the vocabulary's methods points and shapes.
	patches, points, shares simd.Matrix
	rounded                 simd.Quantized

	// sample is the result of samplePatches.
	sample []sampledPatch
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}
