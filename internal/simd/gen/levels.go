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
		fixedRamp(asm.AVX2)
		weave(asm.AVX2)
	}
}

// prefetchAhead is how many bytes ahead an image is fetched. It is read once, and is too large for the cache.
const prefetchAhead = 3072

// broadcastWord returns a vector with a 16-bit parameter in every lane.
func broadcastWord(t asm.Target, name string) reg.VecVirtual {
	v := t.Vector()
	VPBROADCASTW(asm.ParamAddress(name), v)
	return v
}

func ramp(t asm.Target) {
	t.Function("ramp", "func(sums, cells []uint16, mask, flip, first, span uint16, slope, offset float32)")
	sums := asm.SliceParam("sums")
	cells := asm.SliceParam("cells")
	n := asm.LengthOf("cells")
	mask := broadcastWord(t, "mask")
	flip := broadcastWord(t, "flip")
	first := broadcastWord(t, "first")
	span := broadcastWord(t, "span")
	slope := t.BroadcastParam("slope")
	offset := t.BroadcastParam("offset")
	zero := t.Zero()
	white := t.Load(asm.Integer(0x00ff00ff))
	asm.WhileAtLeast("block", n, 2*t.Lanes, func() {
		PREFETCHT0(cells.Offset(prefetchAhead))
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

// fixedRamp is ramp for a fixedLine, as package simd describes it.
func fixedRamp(t asm.Target) {
	t.Function("fixedRamp", "func(sums, cells []uint16, mask, flip, first, span, lead, slopeHigh, slopeLow, base uint16)")
	sums := asm.SliceParam("sums")
	cells := asm.SliceParam("cells")
	mask := broadcastWord(t, "mask")
	flip := broadcastWord(t, "flip")
	first := broadcastWord(t, "first")
	span := broadcastWord(t, "span")
	lead := broadcastWord(t, "lead")
	slopeHigh := broadcastWord(t, "slopeHigh")
	slopeLow := broadcastWord(t, "slopeLow")
	base := broadcastWord(t, "base")
	asm.WhileAtLeast("block", asm.LengthOf("cells"), 4*t.Lanes, func() {
		PREFETCHT0(cells.Offset(prefetchAhead))
		for _, offset := range []int{0, 4 * t.Lanes} {
			steps, level := t.Vector(), t.Vector()
			VPAND(cells.Offset(offset), mask, steps)
			VPXOR(flip, steps, steps)
			VPSUBUSW(first, steps, steps)
			VPMINUW(span, steps, steps)
			VPADDW(lead, steps, steps)
			VPMULLW(slopeHigh, steps, level)
			VPMULHUW(slopeLow, steps, steps)
			VPADDW(base, level, level)
			VPADDW(steps, level, level)
			VPSRLW(U8(8), level, level)
			VPADDW(sums.Offset(offset), level, level)
			VMOVDQU(level, sums.Offset(offset))
		}
		ADDQ(U32(8*t.Lanes), cells.Base)
		ADDQ(U32(8*t.Lanes), sums.Base)
	})
	asm.Leave()
}

func weave(t asm.Target) {
	t.Function("weave", "func(cells []uint16, high, low []byte)")
	cells := asm.SliceParam("cells")
	high := asm.SliceParam("high")
	low := asm.SliceParam("low")
	asm.WhileAtLeast("block", asm.LengthOf("cells"), 2*t.Lanes, func() {
		PREFETCHT0(high.Offset(prefetchAhead))
		PREFETCHT0(low.Offset(prefetchAhead))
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
