package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:staticcheck // avo programs read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck
	"github.com/mmcloughlin/avo/reg"

	"example.com/akin/internal/simd/asm"
)

func init() {
	kernels["quantized"] = func() {
		asm.ForEachTarget(quantize)()
		mulPanel16(asm.AVX2, 2, addPairProducts(asm.AVX2))
		mulPanel16(asm.AVX512, 12, addPairProducts(asm.AVX512))
		mulPanel16(asm.VNNI, 12, fused(VPDPWSSD))
	}
}

// quantize rounds src·factor, ties to even.
func quantize(t asm.Target) {
	t.Function("quantize", "func(dst []int16, src []float32, factor float32)")
	dst := asm.SliceParam("dst")
	src := asm.SliceParam("src")
	factor := t.BroadcastParam("factor")
	round := func(from Mem) reg.VecVirtual {
		v := t.Vector()
		VMULPS(from, factor, v)
		VCVTPS2DQ(v, v)
		return v
	}
	asm.WhileAtLeast("block", asm.LengthOf("src"), 16, func() {
		v := round(src)
		if t.Lanes == 16 {
			VPMOVSDW(v, dst)
		} else {
			// Packing works within each half of a vector, which leaves the middle quarters swapped.
			VPACKSSDW(round(src.Offset(32)), v, v)
			VPERMQ(U8(0b11_01_10_00), v, v)
			VMOVDQU(v, dst)
		}
		ADDQ(U32(64), src.Base)
		ADDQ(U32(32), dst.Base)
	})
	asm.Leave()
}

// addPairProducts returns the two instructions that do what VNNI does in one. The multiplications come first:
// where they alternate with the additions, AMD's Zen 3 takes a fifth longer.
func addPairProducts(t asm.Target) multiplyAdder {
	return func(terms ...term) {
		products := make([]reg.VecVirtual, len(terms))
		for i, term := range terms {
			products[i] = t.Vector()
			VPMADDWD(term.x, term.y, products[i])
		}
		for i, term := range terms {
			VPADDD(products[i], term.sum, term.sum)
		}
	}
}

// mulPanel16 sets c to start + bias + a·panel, scaled by row and by column. aStride and depth
// count pairs of values. Tallest is the most rows that a tile may have.
func mulPanel16(t asm.Target, tallest int, multiplyAdd multiplyAdder) {
	t.Function("mulPanel16", "func(c []float32, cStride int, a []int16, aStride int, panel []int16, "+
		"start []float32, startStride, rows, depth int, rowScale []float32, columns *[64]float32)")
	a := rowsParam("a")
	c := rowsParam("c")
	start := rowsParam("start")
	rowScale := asm.SliceParam("rowScale")
	eachTile(t, tallest, func(label string, sums tile) {
		for _, row := range sums {
			for _, sum := range row {
				VXORPS(sum, sum, sum)
			}
		}
		accumulate(t, label, sums, a, U32(4*panelWidth), multiplyAdd)
		columnScale := Mem{Base: Load(Param("columns"), GP64())}
		bias := columnScale.Offset(4 * panelWidth)
		for _, row := range sums {
			scale := t.Vector()
			VBROADCASTSS(rowScale, scale)
			for j, sum := range row {
				offset := 4 * t.Lanes * j
				VCVTDQ2PS(sum, sum)
				VMULPS(columnScale.Offset(offset), sum, sum)
				VFMADD213PS(bias.Offset(offset), scale, sum)
				VADDPS(start.Offset(offset), sum, sum)
				VMOVUPS(sum, c.Offset(offset))
			}
			ADDQ(U8(4), rowScale.Base)
			start.next()
			c.next()
		}
	})
	asm.Leave()
}
