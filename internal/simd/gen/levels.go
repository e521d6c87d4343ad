package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:staticcheck // avo programs read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck
	"github.com/mmcloughlin/avo/reg"

	"example.com/akin/internal/simd/asm"
)

func init() {
	kernels["levels"] = func() {
		asm.ForEachTarget(ramp)()
		weave(asm.AVX2)
	}
}

func ramp(t asm.Target) {
	t.Function("ramp", "func(sums, cells []uint16, mask, flip, first, span uint16, slope, offset float32)")
	sums := asm.SliceParam("sums")
	cells := asm.SliceParam("cells")
	n := asm.LengthOf("cells")
	word := func(name string) reg.VecVirtual {
		v := t.Vector()
		VPBROADCASTW(asm.ParamAddress(name), v)
		return v
	}
	mask := word("mask")
	flip := word("flip")
	first := word("first")
	span := word("span")
	slope := t.BroadcastParam("slope")
	offset := t.BroadcastParam("offset")
	zero := t.Zero()
	white := t.Load(asm.Integer(0x00ff00ff))
	asm.WhileAtLeast("block", n, 2*t.Lanes, func() {
		low, high := t.Vector(), t.Vector()
		if t.Lanes == 16 {
			VMOVUPS(cells, low)
			VPTERNLOGD(U8(0x6a), flip, mask, low) // and, then exclusive or
		} else {
			VANDPS(cells, mask, low)
			VXORPS(flip, low, low)
		}
		VPSUBUSW(first, low, low)
		VPMINUW(span, low, low)
		VPUNPCKHWD(zero, low, high)
		VPUNPCKLWD(zero, low, low)
		for _, v := range []reg.VecVirtual{low, high} {
			VCVTDQ2PS(v, v)
			VFMADD213PS(offset, slope, v)
			VCVTTPS2DQ(v, v)
		}
		VPACKUSDW(high, low, low)
		VPMINUW(white, low, low)
		VPADDW(sums, low, low)
		VMOVUPS(low, sums)
		ADDQ(U32(4*t.Lanes), cells.Base)
		ADDQ(U32(4*t.Lanes), sums.Base)
	})
	asm.Leave()
}

func weave(t asm.Target) {
	t.Function("weave", "func(cells []uint16, high, low []byte)")
	cells := asm.SliceParam("cells")
	high := asm.SliceParam("high")
	low := asm.SliceParam("low")
	asm.WhileAtLeast("block", asm.LengthOf("cells"), 2*t.Lanes, func() {
		h, l := t.Vector(), t.Vector()
		VPMOVZXBW(high, h)
		VPMOVZXBW(low, l)
		VPSLLW(U8(8), h, h)
		VPOR(h, l, l)
		VMOVDQU(l, cells)
		ADDQ(U32(2*t.Lanes), high.Base)
		ADDQ(U32(2*t.Lanes), low.Base)
		ADDQ(U32(4*t.Lanes), cells.Base)
	})
	asm.Leave()
}
