package algebra

import (
	"sync"

	"example.com/akin/features/internal/scratch"
	"example.com/akin/internal/simd"
)

// A Tall is a matrix that may have too many rows for memory. Only a few blocks of its rows are read at a time.
type Tall = scratch.Table[float32]

var buffers = sync.Pool{New: func() any { return new(simd.Matrix) }}

// Borrow returns a matrix of arbitrary values, for use until release is called. It spares the garbage collector.
func Borrow(rows, cols int) (m simd.Matrix, release func()) {
	buffer := buffers.Get().(*simd.Matrix)
	return buffer.Reuse(rows, cols), func() { buffers.Put(buffer) }
}

// MulTallT sets product to a·bᵀ. The product may be a itself.
func (al *Algebra) MulTallT(product, a Tall, b simd.Matrix) {
	packed := simd.Pack(b)
	al.EachBlock(a.Rows, func(first, rows int) {
		in, releaseIn := Borrow(rows, a.Cols)
		defer releaseIn()
		out, releaseOut := Borrow(rows, product.Cols)
		defer releaseOut()
		a.ReadRows(first, in.Data)
		simd.Mul(out, in, packed, nil)
		product.WriteRows(first, out.Data)
	})
}

// CrossTall returns aᵀ·b.
func (al *Algebra) CrossTall(a, b Tall) simd.Matrix {
	out := simd.NewMatrix(a.Cols, b.Cols)
	var batchOfA, batchOfB simd.Matrix
	al.addCross(out, a.Rows, func(first, rows int) (simd.Matrix, simd.Matrix) {
		a.ReadRows(first, batchOfA.Reuse(rows, a.Cols).Data)
		b.ReadRows(first, batchOfB.Reuse(rows, b.Cols).Data)
		return batchOfA, batchOfB
	})
	return out
}
