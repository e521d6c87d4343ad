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
	t.function("ramp", "func(dst []uint8, cells []uint16, mask, flip, first, span uint16, slope, offset float32)")
	dst, cells, n := sliceParam("dst"), sliceParam("cells"), lengthOf("cells")
	word := func(name string) reg.VecVirtual {
		v := t.vector()
		VPBROADCASTW(paramAddress(name), v)
		return v
	}
	mask, flip, first, span := word("mask"), word("flip"), word("first"), word("span")
	slope, offset, zero := t.broadcastParam("slope"), t.broadcastParam("offset"), t.zero()
	// A pack takes eight bytes from each operand in turn.
	places := GLOBL("places"+t.suffix, RODATA|NOPTR)
	for i := range t.lanes {
		pairs := t.lanes / 4
		DATA(4*i, U32(4*(i/2%pairs)+2*(i/2/pairs)+i%2))
	}
	order := t.load(places)
	whileAtLeast("block", n, 4*t.lanes, func() {
		var levels [2]reg.VecVirtual
		for i := range levels {
			low, high, from := t.vector(), t.vector(), cells.Offset(4*t.lanes*i)
			PREFETCHT1(from.Offset(8192)) // about a row ahead
			VANDPS(from, mask, low)
			VXORPS(flip, low, low)
			VPSUBUSW(first, low, low)
			VPMINUW(span, low, low)
			VPUNPCKHWD(zero, low, high)
			VPUNPCKLWD(zero, low, low)
			for _, v := range []reg.VecVirtual{low, high} {
				VCVTDQ2PS(v, v)
				VFMADD213PS(offset, slope, v)
				VCVTTPS2DQ(v, v)
			}
			VPACKSSDW(high, low, low)
			levels[i] = low
		}
		VPACKUSWB(levels[1], levels[0], levels[0])
		VPERMD(levels[0], order, levels[0])
		VMOVUPS(levels[0], dst)
		ADDQ(U32(8*t.lanes), cells.Base)
		ADDQ(U32(4*t.lanes), dst.Base)
	})
	leave()
}

func weave(t target) {
	t.function("weave", "func(cells []uint16, high, low []byte)")
	cells, high, low := sliceParam("cells"), sliceParam("high"), sliceParam("low")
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
