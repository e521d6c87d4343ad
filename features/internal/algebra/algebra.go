// Package algebra has the matrix products and the factorisation that ridge regression needs, on all cores.
package algebra

import (
	"context"
	"errors"

	"gonum.org/v1/gonum/mat"

	"example.com/akin/internal/cores"
	"example.com/akin/internal/simd"
)

// blockRows is the number of rows that one goroutine multiplies at a time. It is fixed, so that a product does not
// depend on the number of cores.
const blockRows = 192

// eachBlock calls do in parallel for each block of n rows.
func eachBlock(ctx context.Context, n int, do func(first, rows int)) error {
	blocks := (n + blockRows - 1) / blockRows
	return Parallel(ctx, blocks, func(block int) error {
		first := block * blockRows
		do(first, min(blockRows, n-first))
		return nil
	})
}

// RowsOf returns a run of whole rows of m, which shares its memory.
func RowsOf(m simd.Matrix, first, rows int) simd.Matrix { return m.Block(first, 0, rows, m.Cols) }

func copyMatrix(dst, src simd.Matrix) {
	for i := range src.Rows {
		copy(dst.Row(i), src.Row(i))
	}
}

// Transposed returns a copy of mᵀ.
func Transposed(m simd.Matrix) simd.Matrix {
	out := simd.NewMatrix(m.Cols, m.Rows)
	// The rows are read in bands, so that each write fills a cache line of 16 values.
	const band = 16
	for first := 0; first < m.Rows; first += band {
		for j := range m.Cols {
			for i := first; i < min(first+band, m.Rows); i++ {
				out.Data[j*out.Stride+i] = m.Data[i*m.Stride+j]
			}
		}
	}
	return out
}

// An Algebra multiplies matrices on all cores. After an error, such as the end of its context,
// it returns matrices of the right shape without computing them; check Err before using any.
type Algebra struct {
	ctx context.Context
	Err error
}

// New returns an Algebra that works until ctx ends.
func New(ctx context.Context) *Algebra { return &Algebra{ctx: ctx} }

// Each calls do in parallel for 0 to n−1, and records the first error.
func (al *Algebra) Each(n int, do func(ctx context.Context, i int) error) {
	if al.Err == nil {
		withinWorker := cores.WithinWorker(al.ctx)
		al.Err = Parallel(al.ctx, n, func(i int) error { return do(withinWorker, i) })
	}
}

// EachBlock calls do in parallel for each block of n rows.
func (al *Algebra) EachBlock(n int, do func(first, rows int)) {
	if al.Err == nil {
		al.Err = eachBlock(al.ctx, n, do)
	}
}

// MulT returns a·bᵀ.
func (al *Algebra) MulT(a, b simd.Matrix) simd.Matrix {
	out := simd.NewMatrix(a.Rows, b.Rows)
	packed := simd.Pack(b)
	al.EachBlock(a.Rows, func(first, rows int) {
		simd.Mul(RowsOf(out, first, rows), RowsOf(a, first, rows), packed, nil)
	})
	return out
}

// Mul returns a·b.
func (al *Algebra) Mul(a, b simd.Matrix) simd.Matrix { return al.MulT(a, Transposed(b)) }

// Cross returns aᵀ·b.
func (al *Algebra) Cross(a, b simd.Matrix) simd.Matrix {
	out := simd.NewMatrix(a.Cols, b.Cols)
	al.addCross(out, a.Rows, func(first, rows int) (simd.Matrix, simd.Matrix) {
		return RowsOf(a, first, rows), RowsOf(b, first, rows)
	})
	return out
}

// addCross adds aᵀ·b to out, for two matrices of so many rows. To save memory, it asks for one batch of rows at a time.
func (al *Algebra) addCross(out simd.Matrix, totalRows int, batch func(first, rows int) (a, b simd.Matrix)) {
	const batchRows = 8 * blockRows
	var packed simd.Packed
	for start := 0; start < totalRows && al.Err == nil; start += batchRows {
		a, b := batch(start, min(batchRows, totalRows-start))
		packed.SetTransposed(b)
		al.EachBlock(a.Cols, func(first, rows int) {
			columns := Transposed(a.Block(0, first, a.Rows, rows))
			simd.MulAdd(RowsOf(out, first, rows), columns, &packed)
		})
	}
}

// Whitener returns the lower triangular W with Wᵀ·W = (a + ridge·I)⁻¹, for a symmetric a with no
// negative eigenvalue. Where rounding has made one negative, it raises the ridge.
func (al *Algebra) Whitener(a simd.Matrix, ridge float32) simd.Matrix {
	const (
		attempts    = 10
		ridgeGrowth = 4
	)
	w := simd.NewMatrix(a.Rows, a.Rows)
	for range attempts {
		copyMatrix(w, a)
		for i := range w.Rows {
			w.Row(i)[i] += ridge
		}
		if al.invertFactor(w) || al.Err != nil {
			return w
		}
		ridge *= ridgeGrowth
	}
	al.Err = errors.New("the features make an unsolvable system")
	return w
}

// invertFactor replaces a with the inverse of its Cholesky factor, or returns false if it has none.
//
// It splits the matrix into four blocks and recurses on the two on the diagonal. That puts nearly all the work into
// matrix products, which are many times faster than gonum's.
func (al *Algebra) invertFactor(a simd.Matrix) bool {
	const largestUnsplit = 32
	n := a.Rows
	if n <= largestUnsplit {
		return invertSmallFactor(a)
	}
	half := n / 2
	topLeft := a.Block(0, 0, half, half)
	bottomLeft := a.Block(half, 0, n-half, half)
	bottomRight := a.Block(half, half, n-half, n-half)
	if !al.invertFactor(topLeft) {
		return false
	}
	// This is the bottom left block of the factor. Subtracting its square leaves the Schur complement.
	factor := al.MulT(bottomLeft, topLeft)
	subtract(bottomRight, al.MulT(factor, factor))
	if !al.invertFactor(bottomRight) {
		return false
	}
	// The inverse is lower triangular, so its top right block is zero.
	for i := range half {
		clear(a.Row(i)[half:])
	}
	// Its bottom left block is −bottomRight·factor·topLeft.
	for i := range bottomLeft.Rows {
		clear(bottomLeft.Row(i))
	}
	subtract(bottomLeft, al.Mul(bottomRight, al.Mul(factor, topLeft)))
	return true
}

// invertSmallFactor does the work of invertFactor with gonum, in double precision.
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

// subtract takes m away from the first matrix, in place.
func subtract(from, m simd.Matrix) {
	for i := range m.Rows {
		row := from.Row(i)
		for j, v := range m.Row(i) {
			row[j] -= v
		}
	}
}
