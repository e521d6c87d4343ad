package tagger

import (
	"context"
	"errors"

	"gonum.org/v1/gonum/mat"

	"example.com/akin/internal/simd"
)

// Products are split into blocks of a fixed number of rows, so that they do not depend on the number of cores.
const blockRows = 192

// eachBlock calls do in parallel for each block of n rows.
func eachBlock(ctx context.Context, n int, do func(first, rows int)) error {
	return parallel(ctx, (n+blockRows-1)/blockRows, func(i int) error {
		do(i*blockRows, min(blockRows, n-i*blockRows))
		return nil
	})
}

func rowsOf(m simd.Matrix, first, rows int) simd.Matrix { return m.Block(first, 0, rows, m.Cols) }

func copyMatrix(dst, src simd.Matrix) {
	for i := range src.Rows {
		copy(dst.Row(i), src.Row(i))
	}
}

func transposed(m simd.Matrix) simd.Matrix {
	out := simd.NewMatrix(m.Cols, m.Rows)
	const band = 16 // a cache line
	for first := 0; first < m.Rows; first += band {
		for j := range m.Cols {
			for i := first; i < min(first+band, m.Rows); i++ {
				out.Data[j*out.Stride+i] = m.Data[i*m.Stride+j]
			}
		}
	}
	return out
}

// An algebra multiplies matrices on all cores. After an error, such as the end of its context,
// it returns matrices of the right shape without computing them; check err before using any.
type algebra struct {
	ctx context.Context
	err error
}

func (al *algebra) eachBlock(n int, do func(first, rows int)) {
	if al.err == nil {
		al.err = eachBlock(al.ctx, n, do)
	}
}

// mulT returns a·bᵀ.
func (al *algebra) mulT(a, b simd.Matrix) simd.Matrix {
	out, packed := simd.NewMatrix(a.Rows, b.Rows), simd.Pack(b)
	al.eachBlock(a.Rows, func(first, rows int) {
		simd.Mul(rowsOf(out, first, rows), rowsOf(a, first, rows), packed, nil)
	})
	return out
}

// mul returns a·b.
func (al *algebra) mul(a, b simd.Matrix) simd.Matrix { return al.mulT(a, transposed(b)) }

// transform replaces a with a·wᵀ, for a square w.
func (al *algebra) transform(a, w simd.Matrix) {
	packed := simd.Pack(w)
	al.eachBlock(a.Rows, func(first, rows int) {
		product := simd.NewMatrix(rows, a.Cols)
		simd.Mul(product, rowsOf(a, first, rows), packed, nil)
		copyMatrix(rowsOf(a, first, rows), product)
	})
}

// cross returns aᵀ·b, copying only a slice of either at a time.
func (al *algebra) cross(a, b simd.Matrix) simd.Matrix {
	const slice = 8 * blockRows
	out := simd.NewMatrix(a.Cols, b.Cols)
	var packed simd.Packed
	for start := 0; start < a.Rows && al.err == nil; start += slice {
		n := min(slice, a.Rows-start)
		packed.SetTransposed(rowsOf(b, start, n))
		al.eachBlock(a.Cols, func(first, rows int) {
			simd.MulAdd(rowsOf(out, first, rows), transposed(a.Block(start, first, n, rows)), &packed)
		})
	}
	return out
}

// whitener returns the lower triangular W with Wᵀ·W = (a + ridge·I)⁻¹, for a symmetric a with no
// negative eigenvalue. Where rounding has made one negative, it raises the ridge.
func (al *algebra) whitener(a simd.Matrix, ridge float32) simd.Matrix {
	w := simd.NewMatrix(a.Rows, a.Rows)
	for range 10 {
		copyMatrix(w, a)
		for i := range w.Rows {
			w.Row(i)[i] += ridge
		}
		if al.invertFactor(w) || al.err != nil {
			return w
		}
		ridge *= 4
	}
	al.err = errors.New("the features make an unsolvable system")
	return w
}

// invertFactor replaces a with the inverse of its Cholesky factor, or returns false if it has none.
// Halving puts nearly all the work into matrix products, which are many times faster than gonum's.
func (al *algebra) invertFactor(a simd.Matrix) bool {
	n := a.Rows
	if n <= 32 {
		return invertSmallFactor(a)
	}
	h := n / 2
	upper, corner, lower := a.Block(0, 0, h, h), a.Block(h, 0, n-h, h), a.Block(h, h, n-h, n-h)
	if !al.invertFactor(upper) {
		return false
	}
	factor := al.mulT(corner, upper)
	subtract(lower, al.mulT(factor, factor))
	if !al.invertFactor(lower) {
		return false
	}
	for i := range h {
		clear(a.Row(i)[h:])
	}
	for i := range corner.Rows {
		clear(corner.Row(i))
	}
	subtract(corner, al.mul(lower, al.mul(factor, upper)))
	return true
}

func invertSmallFactor(a simd.Matrix) bool {
	wide := mat.NewSymDense(a.Rows, nil)
	for i := range a.Rows {
		for j, v := range a.Row(i)[:i+1] {
			wide.SetSym(i, j, float64(v))
		}
	}
	var cholesky mat.Cholesky
	var factor, inverse mat.TriDense
	if !cholesky.Factorize(wide) {
		return false
	}
	cholesky.LTo(&factor)
	if inverse.InverseTri(&factor) != nil {
		return false
	}
	for i := range a.Rows {
		for j := range a.Cols {
			a.Row(i)[j] = float32(inverse.At(i, j))
		}
	}
	return true
}

func subtract(from, m simd.Matrix) {
	for i := range m.Rows {
		row := from.Row(i)
		for j, v := range m.Row(i) {
			row[j] -= v
		}
	}
}
