package simd

import (
	"fmt"
	"slices"
)

// A Matrix is a view of float32 values in row-major order. Row i starts at Data[i*Stride].
type Matrix struct {
	Rows, Cols, Stride int
	Data               []float32
}

// NewMatrix allocates a matrix of zeros.
func NewMatrix(rows, cols int) Matrix {
	return MatrixOf(rows, cols, make([]float32, rows*cols))
}

// MatrixOf views the first rows×cols values of data as a matrix.
func MatrixOf(rows, cols int, data []float32) Matrix {
	m := Matrix{Rows: rows, Cols: cols, Stride: cols, Data: data}
	m.check()
	return m
}

// Reuse gives m another shape, in the memory that it has if that is enough. It does not clear the values.
func (m *Matrix) Reuse(rows, cols int) Matrix {
	*m = MatrixOf(rows, cols, slices.Grow(m.Data[:0], rows*cols)[:rows*cols])
	return *m
}

// Row returns row i, which shares the matrix's memory.
func (m Matrix) Row(i int) []float32 {
	return m.Data[i*m.Stride:][:m.Cols:m.Cols]
}

// Block returns the rows×cols part whose first value is at (row, col). It shares the matrix's memory.
func (m Matrix) Block(row, col, rows, cols int) Matrix {
	if min(row, col, rows, cols) < 0 || rows > m.Rows-row || cols > m.Cols-col {
		panic(fmt.Sprintf("simd: no %d×%d block at (%d, %d) of a %d×%d matrix", rows, cols, row, col, m.Rows, m.Cols))
	}
	if rows == 0 || cols == 0 {
		return Matrix{Rows: rows, Cols: cols, Stride: cols}
	}
	return Matrix{Rows: rows, Cols: cols, Stride: m.Stride, Data: m.Data[row*m.Stride+col:]}
}

// check panics unless Data holds every row. It divides, as a product could overflow.
func (m Matrix) check() {
	ok := m.Rows >= 0 && m.Cols >= 0 && m.Stride >= m.Cols
	if ok && m.Rows > 0 && m.Stride > 0 {
		ok = len(m.Data) >= m.Cols && (len(m.Data)-m.Cols)/m.Stride >= m.Rows-1
	}
	if !ok {
		panic(fmt.Sprintf("simd: %d values do not hold a %d×%d matrix of stride %d", len(m.Data), m.Rows, m.Cols, m.Stride))
	}
}
