package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:staticcheck // avo programs read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck
	"github.com/mmcloughlin/avo/reg"

	"example.com/akin/internal/simd/asm"
)

// prepare works out what the line above tells of each sample of a span, sixteen at once.
func prepare(t asm.Target) {
	Implement("prepareAVX2")
	Attributes(NOSPLIT)
	m := recordAt(Load(Param("m"), GP64()))
	above := Mem{Base: Load(Param("above"), GP64())}
	// words returns a constant with v in every 16-bit lane.
	words := func(v int16) Mem { return asm.Integer(uint32(uint16(v)) * 0x10001) }
	var bounds [4]reg.VecVirtual
	for i := range bounds {
		bounds[i] = t.Vector()
		VPBROADCASTW(m("bounds").Offset(2*i), bounds[i])
	}
	// region quantises from − to (T.87 A.3.3). The difference saturates beyond the last bound.
	region := func(to, from reg.VecVirtual) reg.VecVirtual {
		gradient := t.Vector()
		size := t.Vector()
		sum := t.Vector()
		beyond := t.Vector()
		VPXOR(words(-1<<15), to, gradient)
		VPXOR(words(-1<<15), from, size)
		VPSUBSW(size, gradient, gradient)
		VPMAXSW(words(1-1<<15), gradient, gradient)
		VPABSW(gradient, size)
		VPCMPGTW(bounds[0], size, sum)
		for _, bound := range bounds[1:] {
			VPCMPGTW(bound, size, beyond)
			VPADDW(beyond, sum, sum)
		}
		VPSIGNW(gradient, sum, sum)
		return sum
	}

	previous := region(t.Load(above.Offset(2)), t.Load(above))
	side := t.Load(asm.Integer(regionsSide))
	i := GP64()
	VPBROADCASTW(previous.AsX(), previous)
	XORQ(i, i)
	Label("samples")
	rc := t.Load(above.Idx(i, 2))
	rb := t.Load(above.Idx(i, 2).Offset(2))
	v := t.Vector()
	VMOVDQU(rb, m("rb").Idx(i, 2))
	VPMINUW(rb, rc, v)
	VMOVDQU(v, m("low").Idx(i, 2))
	VPMAXUW(rb, rc, v)
	VMOVDQU(v, m("high").Idx(i, 2))

	// A sample's second gradient is the first of the sample before. Upper becomes −(9·Q1 + Q2).
	first := region(t.Load(above.Idx(i, 2).Offset(4)), rb)
	upper := t.Vector()
	VPERM2I128(U8(0x21), first, previous, upper)
	VPALIGNR(U8(14), upper, first, upper)
	VMOVDQA(first, previous)
	VPMULLW(words(9), first, v)
	VPADDW(v, upper, upper)
	VPABSW(upper, v)
	VPMULLW(words(9*contextSize), v, v)
	VPSUBW(words(4*contextSize), v, v)
	VMOVDQU(v, m("nearest").Idx(i, 2))
	for half := range 2 {
		if half == 1 {
			VEXTRACTI128(U8(1), upper, upper.AsX())
		}
		VPMOVSXWD(upper.AsX(), v)
		VPSIGND(v, side, v)
		VPMOVZXWD(above.Idx(i, 2).Offset(16*half), rc)
		VPSUBD(rc, v, v)
		VMOVDQU(v, m("table").Idx(i, 4).Offset(32*half))
	}
	ADDQ(U8(16), i)
	CMPQ(i, asm.Address(Param("span")))
	JLT(LabelRef("samples"))
	asm.Leave()
}
