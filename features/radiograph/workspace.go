package radiograph

import (
	"sync"

	"example.com/akin/internal/simd"
)

// A workspace holds the intermediate results of one image, in about a megabyte. Reusing it keeps
// them in the processor's cache; clearing fresh memory would take as long as the arithmetic.
type workspace struct {
	turned, tall, reduced, gradients, line simd.Matrix
	cells                                  [len(cellGrids)]simd.Matrix
	roots, totals, strip                   simd.Matrix
	patches, points, shares, sums          simd.Matrix
	shapes, parts                          simd.Matrix
	rounded                                simd.Quantized
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}
