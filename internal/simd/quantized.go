package simd

import (
	"math"
	"slices"
)

//go:generate go run ./gen -out quantized_amd64.s -stubs quantized_amd64.go -pkg simd quantized

// quantizedLength is the Euclidean length to which a row is scaled before it is rounded. Then
// no value exceeds 16 bits, and by the Cauchy–Schwarz inequality no product of two rows exceeds 32.
const quantizedLength = 32700

// blockBytes is how much of a Quantized stays in the second-level cache while the panels pass by.
const blockBytes = 256 << 10

// Quantized is a matrix of 16-bit integers with a scale for each row. Products of such rows are
// twice as fast as in float32, and their sums are exact. Rounding moves a row of n values by
// about √n·10⁻⁵ of its length. The zero value is an empty matrix.
type Quantized struct {
	cols   int
	values []int16
	scales []float32
}

// Set makes q a rounded copy of m, reusing q's memory. m.Cols must be a multiple of 16.
func (q *Quantized) Set(m Matrix) {
	q.reshape(m)
	for i := range m.Rows {
		q.scales[i] = quantize(q.row(i), m.Row(i))
	}
}

// SetAlike is a quicker Set for a few short rows of like length, with no gaps between them. They
// share one scale, so rounding moves each by as much as if it had the length of them all.
func (q *Quantized) SetAlike(m Matrix) {
	q.reshape(m)
	checkLengths(m.Stride, m.Cols)
	scale := quantize(q.values, m.Data[:len(q.values)])
	for i := range q.scales {
		q.scales[i] = scale
	}
}

func (q *Quantized) reshape(m Matrix) {
	m.check()
	checkMultiple(m.Cols, floatBlock)
	q.cols = m.Cols
	q.values = slices.Grow(q.values[:0], m.Rows*m.Cols)[:m.Rows*m.Cols]
	q.scales = slices.Grow(q.scales[:0], m.Rows)[:m.Rows]
}

// quantize rounds src to 16 bits, and returns the factor that turns dst back into src.
func quantize(dst []int16, src []float32) (scale float32) {
	// The lower limit avoids a scale of 0 for a row of zeros, or for one whose squares underflow.
	scale = float32(max(math.Sqrt(float64(Dot(src, src))), 1e-15) / quantizedLength)
	quantizeBlocks(dst, src, 1/scale)
	return scale
}

func (q *Quantized) row(i int) []int16 { return q.values[i*q.cols:][:q.cols] }

func quantizeGo(dst []int16, src []float32, factor float32) {
	for i, v := range src {
		dst[i] = int16(math.RoundToEven(float64(v * factor)))
	}
}

// Linear is the map x ↦ x·Wᵀ + bias, with W rounded as in Quantized. Any number of goroutines
// may apply it at once.
type Linear struct {
	inputs  int
	panels  []int16 // as in Packed, but each lane holds two neighbouring values
	columns []panelColumns
}

// panelColumns holds the scales of a panel's columns, and then their biases.
type panelColumns = [2 * panelWidth]float32

// NewLinear copies w, which has a row for each output, and bias. The number of outputs must be
// a multiple of 32, and that of inputs a multiple of 16.
func NewLinear(w Matrix, bias []float32) *Linear {
	w.check()
	checkMultiple(w.Rows, panelWidth)
	checkLengths(len(bias), w.Rows)
	l := &Linear{
		inputs:  w.Cols,
		panels:  make([]int16, w.Rows*w.Cols),
		columns: make([]panelColumns, w.Rows/panelWidth),
	}
	var q Quantized
	for p := range l.columns {
		q.Set(w.Block(p*panelWidth, 0, panelWidth, w.Cols))
		copy(l.columns[p][:panelWidth], q.scales)
		copy(l.columns[p][panelWidth:], bias[p*panelWidth:])
		panel := l.panel(p)
		for lane := range panelWidth {
			row := q.row(lane)
			for k := 0; k < len(row); k += 2 {
				*(*[2]int16)(panel[k*panelWidth+2*lane:]) = [2]int16(row[k:])
			}
		}
	}
	return l
}

// ScaleOutput multiplies output i, bias included, by a constant from now on.
func (l *Linear) ScaleOutput(i int, factor float32) {
	columns := &l.columns[i/panelWidth]
	lane := i % panelWidth
	columns[lane] *= factor
	columns[panelWidth+lane] *= factor
}

func (l *Linear) panel(p int) []int16 {
	return l.panels[p*panelWidth*l.inputs:][:panelWidth*l.inputs]
}

// Apply sets each row of y to the result of the map for that row of x.
func (l *Linear) Apply(y Matrix, x *Quantized) { l.apply(y, x, false) }

// Add adds to each row of y the result of the map for that row of x.
func (l *Linear) Add(y Matrix, x *Quantized) { l.apply(y, x, true) }

func (l *Linear) apply(y Matrix, x *Quantized, accumulate bool) {
	checkProduct(y, len(x.scales), x.cols, len(l.columns)*panelWidth, l.inputs)
	var zeros [panelWidth]float32
	pairs := l.inputs / 2
	// Take as many rows of x at a time as fit blockBytes, rounded up to whole tiles of every kernel.
	const tallestTile = 12
	step := roundUp(1+blockBytes/(1+2*l.inputs), tallestTile)
	for i := 0; i < y.Rows; i += step {
		rows := min(step, y.Rows-i)
		for p := range l.columns {
			c := y.Block(i, p*panelWidth, rows, panelWidth)
			start := c
			if !accumulate {
				start.Data = zeros[:]
				start.Stride = 0
			}
			a := x.values[i*x.cols:]
			mulPanel16(c.Data, c.Stride, a, pairs, l.panel(p), start.Data, start.Stride,
				rows, pairs, x.scales[i:], &l.columns[p])
		}
	}
}

// mulPanel16Go sets c to start + bias + a·panel, with the product scaled by row and by column.
// It counts aStride and depth in pairs of values, as the assembly does.
func mulPanel16Go(
	c []float32, cStride int,
	a []int16, aStride int,
	panel []int16,
	start []float32, startStride int,
	rows, depth int,
	rowScale []float32, columns *panelColumns,
) {
	for i := range rows {
		row := a[2*i*aStride:][:2*depth]
		for j := 0; j < panelWidth; j += 4 {
			var s0, s1, s2, s3 int32
			for k := 0; k < len(row)-1; k += 2 {
				x := int32(row[k])
				y := int32(row[k+1])
				b := (*[8]int16)(panel[k*panelWidth+2*j:])
				s0 += x*int32(b[0]) + y*int32(b[1])
				s1 += x*int32(b[2]) + y*int32(b[3])
				s2 += x*int32(b[4]) + y*int32(b[5])
				s3 += x*int32(b[6]) + y*int32(b[7])
			}
			for n, sum := range [...]int32{s0, s1, s2, s3} {
				col := j + n
				scale, bias := columns[col], columns[panelWidth+col]
				c[i*cStride+col] = float32(sum)*scale*rowScale[i] + bias + start[i*startStride+col]
			}
		}
	}
}
