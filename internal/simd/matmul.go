package simd

import (
	"fmt"
	"slices"
)

//go:generate go run ./gen -out matmul_amd64.s -stubs matmul_amd64.go -pkg simd matmul

const (
	// panelWidth is the number of the product's columns that one call of a kernel computes.
	panelWidth = 32

	// A blockRows×blockDepth block of A stays in the second-level cache while the panels pass by.
	blockRows  = 192
	blockDepth = 384
)

// Packed is the operand B of A·Bᵀ, copied into the order in which the kernels read it: panels
// of panelWidth rows, each transposed. Any number of products may read it at once.
// The zero value is an empty matrix.
type Packed struct {
	rows, depth int
	data        []float32
}

// Pack returns a packed copy of b.
func Pack(b Matrix) *Packed {
	p := new(Packed)
	p.Set(b)
	return p
}

// Set makes p a copy of b, reusing p's memory.
func (p *Packed) Set(b Matrix) {
	b.check()
	p.reshape(b.Rows, b.Cols)
	for i := range b.Rows {
		panel := p.panel(i)
		lane := i % panelWidth
		for k, v := range b.Row(i) {
			panel[k*panelWidth+lane] = v
		}
	}
}

// SetTransposed makes p a copy of bᵀ, reusing p's memory, so that Mul computes A·b.
func (p *Packed) SetTransposed(b Matrix) {
	b.check()
	p.reshape(b.Cols, b.Rows)
	for j := 0; j < b.Cols; j += panelWidth {
		panel := p.panel(j)
		width := min(panelWidth, b.Cols-j)
		for k := range b.Rows {
			copy(panel[k*panelWidth:], b.Row(k)[j:j+width])
		}
	}
}

func (p *Packed) reshape(rows, depth int) {
	size := roundUp(rows, panelWidth) * depth
	p.rows = rows
	p.depth = depth
	p.data = slices.Grow(p.data[:0], size)[:size]
	if rows%panelWidth != 0 {
		clear(p.panel(rows)) // stale values in the unused lanes could be subnormal, and slow
	}
}

// panel returns the panel that holds the given row of B.
func (p *Packed) panel(row int) []float32 {
	size := panelWidth * p.depth
	return p.data[row/panelWidth*size:][:size]
}

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

// Mul sets c to a·bᵀ, and adds bias to each row unless it is nil. c must not overlap a.
func Mul(c, a Matrix, b *Packed, bias []float32) {
	a.check()
	checkProduct(c, a.Rows, a.Cols, b.rows, b.depth)
	if bias != nil && len(bias) != c.Cols {
		panic(fmt.Sprintf("simd: a bias of %d values for %d columns", len(bias), c.Cols))
	}
	multiply(c, a, b, bias, false)
}

// MulAdd adds a·bᵀ to c, which must not overlap a.
func MulAdd(c, a Matrix, b *Packed) {
	a.check()
	checkProduct(c, a.Rows, a.Cols, b.rows, b.depth)
	multiply(c, a, b, nil, true)
}

// TileRows returns the least number of rows above 1 that a product computes together. Fewer are taken one by one.
func TileRows() int {
	if active == avx2 {
		return 3
	}
	return 4
}

// MulPlain sets c to a·b without packing b, which pays if b is small. b.Cols must be a multiple of 32.
func MulPlain(c, a, b Matrix) {
	a.check()
	b.check()
	checkProduct(c, a.Rows, a.Cols, b.Cols, b.Rows)
	checkMultiple(b.Cols, panelWidth)
	var zeros [panelWidth]float32
	for j := 0; j < c.Cols; j += panelWidth {
		mulPanel(c.Data[j:], c.Stride, a.Data, a.Stride, b.Data[j:], b.Stride, zeros[:], 0, c.Rows, b.Rows)
	}
}

// checkProduct panics unless c has the shape of a·bᵀ.
func checkProduct(c Matrix, aRows, aCols, bRows, bCols int) {
	c.check()
	if c.Rows != aRows || c.Cols != bRows || aCols != bCols {
		const format = "simd: %d×%d times the transpose of %d×%d is not %d×%d"
		panic(fmt.Sprintf(format, aRows, aCols, bRows, bCols, c.Rows, c.Cols))
	}
}

// multiply computes a·bᵀ block by block. It adds the product to c if accumulate is set, and otherwise to bias.
func multiply(c, a Matrix, b *Packed, bias []float32, accumulate bool) {
	for i := 0; i < c.Rows; i += blockRows {
		rows := min(blockRows, c.Rows-i)
		// The first block runs even if a has no columns, so that c is still set to the bias.
		for k := 0; k == 0 || k < a.Cols; k += blockDepth {
			aBlock := a.Block(i, k, rows, min(blockDepth, a.Cols-k))
			for j := 0; j < c.Cols; j += panelWidth {
				cBlock := c.Block(i, j, rows, min(panelWidth, c.Cols-j))
				start := cBlock
				if k == 0 && !accumulate {
					var first [panelWidth]float32
					if bias != nil {
						copy(first[:], bias[j:])
					}
					start.Data = first[:]
					start.Stride = 0
				}
				mulBlock(cBlock, aBlock, b.panel(j)[k*panelWidth:], start)
			}
		}
	}
}

// mulBlock sets c to start + a·panel. A start of stride 0 repeats one row.
func mulBlock(c, a Matrix, panel []float32, start Matrix) {
	if c.Cols == panelWidth {
		mulPanel(c.Data, c.Stride, a.Data, a.Stride, panel, panelWidth, start.Data, start.Stride, c.Rows, a.Cols)
		return
	}
	// The kernels write whole panels, so a narrow one goes through a buffer.
	var wide [blockRows * panelWidth]float32
	for i := range c.Rows {
		copy(wide[i*panelWidth:], start.Row(i))
	}
	mulPanel(wide[:], panelWidth, a.Data, a.Stride, panel, panelWidth, wide[:], panelWidth, c.Rows, a.Cols)
	for i := range c.Rows {
		copy(c.Row(i), wide[i*panelWidth:])
	}
}

// mulPanelGo sets c to start + a·panel. It keeps eight sums at a time,
// which fit the registers of every 64-bit processor.
func mulPanelGo(
	c []float32, cStride int,
	a []float32, aStride int,
	panel []float32, panelStride int,
	start []float32, startStride int,
	rows, depth int,
) {
	for i := range rows {
		for j := 0; j < panelWidth; j += 8 {
			s := start[i*startStride+j:][:8]
			s0, s1, s2, s3, s4, s5, s6, s7 := s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7]
			for k := range depth {
				v := a[i*aStride+k]
				b := (*[8]float32)(panel[k*panelStride+j:])
				s0 += v * b[0]
				s1 += v * b[1]
				s2 += v * b[2]
				s3 += v * b[3]
				s4 += v * b[4]
				s5 += v * b[5]
				s6 += v * b[6]
				s7 += v * b[7]
			}
			*(*[8]float32)(c[i*cStride+j:]) = [8]float32{s0, s1, s2, s3, s4, s5, s6, s7}
		}
	}
}
