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
		mulPanel16(asm.VNNI, 12, func(x, y, sum reg.VecVirtual) { VPDPWSSD(x, y, sum) })
	}
}

// quantize rounds src·factor, ties to even.
func quantize(t asm.Target) {
	t.Function("quantize", "func(dst []int16, src []float32, factor float32)")
	dst := asm.SliceParam("dst")
	src := asm.SliceParam("src")
	factor := t.BroadcastParam("factor")
	t.EachVector("loop", asm.LengthOf("src"), func(at func(Mem) Mem) {
		v := t.Vector()
		VMULPS(at(src), factor, v)
		VCVTPS2DQ(v, v)
		if t.Lanes == 16 {
			VPMOVSDW(v, dst)
		} else {
			high := XMM()
			VEXTRACTI128(U8(1), v, high)
			VPACKSSDW(high, v.AsX(), high)
			VMOVDQU(high, dst)
		}
		ADDQ(U32(2*t.Lanes), dst.Base)
	})
	asm.Leave()
}

// addPairProducts returns the two instructions that do what VNNI does in one.
func addPairProducts(t asm.Target) multiplyAdder {
	return func(x, y, sum reg.VecVirtual) {
		products := t.Vector()
		VPMADDWD(x, y, products)
		VPADDD(products, sum, sum)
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
		accumulate(t, label, sums, a, U8(4), U32(4*panelWidth), multiplyAdd)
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
