package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:staticcheck // avo programs read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck
	"github.com/mmcloughlin/avo/reg"

	"example.com/akin/internal/simd/asm"
)

func init() {
	kernels["sketch"] = func() {
		sketchDistances(asm.AVX2)
		below(asm.AVX2)
	}
}

// sketchDistances takes eight sketches at a time, so that their sums can be folded together.
func sketchDistances(t asm.Target) {
	t.Function("sketchDistances", "func(out []uint32, query, sketches *[32]int8)")
	out := asm.SliceParam("out")
	n := asm.LengthOf("out")
	query := loadBytes(t, "query", 32)[0]
	sketches := Mem{Base: Load(Param("sketches"), GP64())}
	limit, ones := t.Load(asm.Integer(0x7f7f7f7f)), t.Load(asm.Integer(0x00010001))
	asm.WhileAtLeast("eight", n, 8, func() {
		var sums [8]reg.VecVirtual
		for i := range sums {
			v := t.Vector()
			if i%2 == 0 { // the processor's own prefetching stops at the end of a page
				PREFETCHT0(sketches.Offset(4096 + 32*i))
			}
			VPSUBSB(sketches.Offset(32*i), query, v)
			VPABSB(v, v)
			VPMINUB(limit, v, v)
			VPMADDUBSW(v, v, v)
			VPMADDWD(ones, v, v)
			sums[i] = v
		}
		for _, step := range []int{1, 2} {
			for i := 0; i < len(sums); i += 2 * step {
				VPHADDD(sums[i+step], sums[i], sums[i])
			}
		}
		// Each half of sums[0] now holds a part of the first four sums, and each of sums[4] of the others.
		low, high := t.Vector(), t.Vector()
		VPERM2I128(U8(0x20), sums[4], sums[0], low)
		VPERM2I128(U8(0x31), sums[4], sums[0], high)
		VPADDD(low, high, low)
		VMOVDQU(low, out)
		ADDQ(U32(8*32), sketches.Base)
		ADDQ(U32(8*4), out.Base)
	})
	asm.Leave()
}

// below takes eight values at a time. It always writes eight indices, the wanted ones first, and then
// moves on by the number that were wanted.
func below(t asm.Target) {
	t.Function("below", "func(indices []uint16, values []uint32, bound uint32, setBits *uint16) int")
	indices := asm.SliceParam("indices")
	values := asm.SliceParam("values")
	bound := t.BroadcastParam("bound")
	table := Mem{Base: Load(Param("setBits"), GP64())}
	found := GP64()
	mask := GP64()
	first := t.Zero().AsX()
	eight := t.Load(asm.Integer(0x00080008)).AsX()
	XORQ(found, found)
	asm.WhileAtLeast("eight", asm.LengthOf("values"), 8, func() {
		v := t.Load(values)
		greater := t.Vector()
		places := XMM()
		VPMAXUD(bound, v, greater)
		VPCMPEQD(greater, v, v)
		VMOVMSKPS(v, mask.As32())
		XORQ(U32(0xff), mask)
		ADDQ(mask, mask) // a row of the table has 16 bytes
		VPADDW(table.Idx(mask, 8), first, places)
		VMOVDQU(places, indices.Idx(found, 2))
		POPCNTQ(mask, mask)
		ADDQ(mask, found)
		VPADDW(eight, first, first)
		ADDQ(U32(32), values.Base)
	})
	Store(found, ReturnIndex(0))
	asm.Leave()
}
