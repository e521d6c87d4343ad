package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"   //nolint:staticcheck // avo programs read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck
	"github.com/mmcloughlin/avo/reg"

	"example.com/akin/internal/simd/asm"
)

func init() { kernels["matmul"] = asm.ForEachTarget(mulPanel) }

const panelWidth = 32 // as in package simd

// mulPanel sets c to start + a·panel, where the panel has depth rows of panelWidth values.
func mulPanel(t asm.Target) {
	t.Function("mulPanel", "func(c []float32, cStride int, a []float32, aStride int, "+
		"panel []float32, panelStride int, start []float32, startStride, rows, depth int)")
	// The panel's stride is turned into bytes. It stays on the stack, as there are no registers to spare.
	panelStride := asm.ParamAddress("panelStride")
	SHLQ(U8(2), panelStride)
	c := rowsParam("c")
	a := rowsParam("a")
	start := rowsParam("start")
	tallest := 3 // as many rows as leave registers for the operands
	if t.Lanes == 16 {
		tallest = 12
	}
	eachTile(t, tallest, func(label string, sums tile) {
		for _, row := range sums {
			for j, sum := range row {
				VMOVUPS(start.Offset(4*t.Lanes*j), sum)
			}
			start.next()
		}
		accumulate(t, label, sums, a, panelStride, fused(VFMADD231PS))
		for _, row := range sums {
			for j, sum := range row {
				VMOVUPS(sum, c.Offset(4*t.Lanes*j))
			}
			c.next()
		}
	})
	asm.Leave()
}

// A cursor walks down the rows of a matrix of 32-bit values.
type cursor struct {
	Mem
	stride reg.Register // in bytes
}

// rowsParam returns a cursor for a slice parameter, whose stride is the parameter with "Stride" added to its name.
func rowsParam(name string) cursor {
	stride := Load(Param(name+"Stride"), GP64())
	SHLQ(U8(2), stride)
	return cursor{Mem: asm.SliceParam(name), stride: stride}
}

func (c cursor) next() { ADDQ(c.stride, c.Base) }

// A tile is some rows of the product, held in registers.
type tile [][]reg.VecVirtual

// eachTile covers the parameter "rows" with tiles, the tallest first.
func eachTile(t asm.Target, tallest int, body func(label string, sums tile)) {
	heights := []int{tallest, 1}
	if tallest > 4 {
		heights = []int{tallest, 4, 1}
	}
	rows := Load(Param("rows"), GP64())
	for _, height := range heights {
		sums := make(tile, height)
		for i := range sums {
			for range panelWidth / t.Lanes {
				sums[i] = append(sums[i], t.Vector())
			}
		}
		label := fmt.Sprint("rows", height)
		asm.WhileAtLeast(label, rows, height, func() { body(label, sums) })
	}
}

// A term is a product of x and y that is to be added to sum.
type term struct{ x, y, sum reg.VecVirtual }

// A multiplyAdder writes the instructions for some terms.
type multiplyAdder func(terms ...term)

// fused returns the multiplyAdder for an instruction that both multiplies and adds.
func fused(instruction func(...Op)) multiplyAdder {
	return func(terms ...term) {
		for _, term := range terms {
			instruction(term.x, term.y, term.sum)
		}
	}
}

// accumulate adds to a tile the product of a's next rows with the parameter "panel", and moves a past
// those rows. It takes "depth" steps, each of 32 bits along a row and panelStep bytes down the panel.
func accumulate(t asm.Target, label string, sums tile, a cursor, panelStep Op, multiplyAdd multiplyAdder) {
	const aStep = 4
	// An address can add the stride once or twice, so one pointer serves three rows.
	var pointers []reg.Register
	var rows []Mem
	for i := range sums {
		if i%3 == 0 {
			pointers = append(pointers, GP64())
			MOVQ(a.Base, pointers[i/3])
			rows = append(rows, Mem{Base: pointers[i/3]})
		} else {
			rows = append(rows, Mem{Base: pointers[i/3]}.Idx(a.stride, uint8(i%3)))
		}
		a.next()
	}
	panel := asm.SliceParam("panel")
	depth := Load(Param("depth"), GP64())
	// Where the panel's step is a constant, several are taken in one round, with offsets in place of additions.
	panelBytes, isConstant := panelStep.(U32)
	if isConstant && t.Lanes == 8 {
		const steps = 4
		asm.WhileAtLeast(label+"_steps", depth, steps, func() {
			for k := range steps {
				multiplyStep(t, sums, rows, k*aStep, panel.Offset(k*int(panelBytes)), multiplyAdd)
			}
			for _, p := range pointers {
				ADDQ(U32(steps*aStep), p)
			}
			ADDQ(steps*panelBytes, panel.Base)
		})
	}
	asm.WhileAtLeast(label+"_depth", depth, 1, func() {
		multiplyStep(t, sums, rows, 0, panel, multiplyAdd)
		for _, p := range pointers {
			ADDQ(U32(aStep), p)
		}
		ADDQ(panelStep, panel.Base)
	})
}

// multiplyStep adds to a tile the products of one row of the panel with the value at an offset in each of the rows.
func multiplyStep(t asm.Target, sums tile, rows []Mem, offset int, panel Mem, multiplyAdd multiplyAdder) {
	// Each operand is loaded at its first use. The loops are ordered so that the
	// shorter side of the tile is the one that stays in registers.
	xs := make([]reg.VecVirtual, len(sums))
	ys := make([]reg.VecVirtual, len(sums[0]))
	var terms []term
	for n := range len(xs) * len(ys) {
		i, j := n/len(ys), n%len(ys)
		if len(xs) < len(ys) {
			i, j = n%len(xs), n/len(xs)
		}
		if xs[i] == nil {
			xs[i] = t.Vector()
			VBROADCASTSS(rows[i].Offset(offset), xs[i])
		}
		if ys[j] == nil {
			ys[j] = t.Load(panel.Offset(4 * t.Lanes * j))
		}
		terms = append(terms, term{x: xs[i], y: ys[j], sum: sums[i][j]})
		if len(terms) == min(len(xs), len(ys)) {
			multiplyAdd(terms...)
			terms = nil
		}
	}
}
