package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:staticcheck // avo programs read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	kernels["quantized"] = func() {
		forEachTarget(quantize)()
		mulPanel16(targetAVX2, 2, targetAVX2.addPairProducts)
		mulPanel16(targetAVX512, 12, targetAVX512.addPairProducts)
		vnni := targetAVX512
		vnni.suffix = "VNNI"
		mulPanel16(vnni, 12, func(x, y, sum reg.VecVirtual) { VPDPWSSD(x, y, sum) })
	}
}

// quantize rounds src·factor, ties to even.
func quantize(t target) {
	t.function("quantize", "func(dst []int16, src []float32, factor float32)")
	dst := sliceParam("dst")
	src := sliceParam("src")
	factor := t.broadcastParam("factor")
	t.eachVector("loop", lengthOf("src"), func(at func(Mem) Mem) {
		v := t.vector()
		VMULPS(at(src), factor, v)
		VCVTPS2DQ(v, v)
		if t.lanes == 16 {
			VPMOVSDW(v, dst)
		} else {
			high := XMM()
			VEXTRACTI128(U8(1), v, high)
			VPACKSSDW(high, v.AsX(), high)
			VMOVDQU(high, dst)
		}
		ADDQ(U32(2*t.lanes), dst.Base)
	})
	leave()
}

// addPairProducts does in two instructions what VNNI does in one.
func (t target) addPairProducts(x, y, sum reg.VecVirtual) {
	products := t.vector()
	VPMADDWD(x, y, products)
	VPADDD(products, sum, sum)
}

// mulPanel16 sets c to start + bias + a·panel, scaled by row and by column. aStride and depth
// count pairs of values.
func mulPanel16(t target, tallest int, multiplyAdd func(x, y, sum reg.VecVirtual)) {
	t.function("mulPanel16", "func(c []float32, cStride int, a []int16, aStride int, panel []int16, start []float32, startStride, rows, depth int, rowScale []float32, columns *[64]float32)")
	a := rowsParam("a")
	c := rowsParam("c")
	start := rowsParam("start")
	rowScale := sliceParam("rowScale")
	t.eachTile(tallest, func(label string, sums tile) {
		for _, row := range sums {
			for _, sum := range row {
				VXORPS(sum, sum, sum)
			}
		}
		t.accumulate(label, sums, a, U8(4), U32(4*panelWidth), multiplyAdd)
		columnScale := Mem{Base: Load(Param("columns"), GP64())}
		bias := columnScale.Offset(4 * panelWidth)
		for _, row := range sums {
			scale := t.vector()
			VBROADCASTSS(rowScale, scale)
			for j, sum := range row {
				offset := 4 * t.lanes * j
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
	leave()
}
