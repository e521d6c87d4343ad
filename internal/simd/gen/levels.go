package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:staticcheck // avo programs read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	kernels["levels"] = func() {
		forEachTarget(ramp)()
		weave(targetAVX2)
	}
}

func ramp(t target) {
	t.function("ramp", "func(sums, cells []uint16, mask, flip, first, span uint16, slope, offset float32)")
	sums := sliceParam("sums")
	cells := sliceParam("cells")
	n := lengthOf("cells")
	word := func(name string) reg.VecVirtual {
		v := t.vector()
		VPBROADCASTW(paramAddress(name), v)
		return v
	}
	mask := word("mask")
	flip := word("flip")
	first := word("first")
	span := word("span")
	slope := t.broadcastParam("slope")
	offset := t.broadcastParam("offset")
	zero := t.zero()
	white := t.load(integer(0x00ff00ff))
	whileAtLeast("block", n, 2*t.lanes, func() {
		low, high := t.vector(), t.vector()
		if t.lanes == 16 {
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
		ADDQ(U32(4*t.lanes), cells.Base)
		ADDQ(U32(4*t.lanes), sums.Base)
	})
	leave()
}

func weave(t target) {
	t.function("weave", "func(cells []uint16, high, low []byte)")
	cells := sliceParam("cells")
	high := sliceParam("high")
	low := sliceParam("low")
	whileAtLeast("block", lengthOf("cells"), 2*t.lanes, func() {
		h, l := t.vector(), t.vector()
		VPMOVZXBW(high, h)
		VPMOVZXBW(low, l)
		VPSLLW(U8(8), h, h)
		VPOR(h, l, l)
		VMOVDQU(l, cells)
		ADDQ(U32(2*t.lanes), high.Base)
		ADDQ(U32(2*t.lanes), low.Base)
		ADDQ(U32(4*t.lanes), cells.Base)
	})
	leave()
}
