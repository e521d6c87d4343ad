package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:staticcheck // avo programs read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	kernels["sketch"] = func() {
		sketchDistances(targetAVX2)
		below(targetAVX2)
	}
}

// sketchDistances takes eight sketches at a time, so that their sums can be folded together.
func sketchDistances(t target) {
	t.function("sketchDistances", "func(out []uint32, query, sketches *[32]int8)")
	out := sliceParam("out")
	n := lengthOf("out")
	query := t.loadBytes("query", 32)[0]
	sketches := Mem{Base: Load(Param("sketches"), GP64())}
	limit, ones := t.load(integer(0x7f7f7f7f)), t.load(integer(0x00010001))
	whileAtLeast("eight", n, 8, func() {
		var sums [8]reg.VecVirtual
		for i := range sums {
			v := t.vector()
			if i%2 == 0 { // the processor looks ahead only within a page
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
		low, high := t.vector(), t.vector()
		VPERM2I128(U8(0x20), sums[4], sums[0], low)
		VPERM2I128(U8(0x31), sums[4], sums[0], high)
		VPADDD(low, high, low)
		VMOVDQU(low, out)
		ADDQ(U32(8*32), sketches.Base)
		ADDQ(U32(8*4), out.Base)
	})
	leave()
}

// below writes eight places for each eight values, and moves on by as many as were wanted.
func below(t target) {
	t.function("below", "func(room []uint16, values []uint32, bound uint32, setBits *uint16) int")
	room := sliceParam("room")
	values := sliceParam("values")
	bound := t.broadcastParam("bound")
	table := Mem{Base: Load(Param("setBits"), GP64())}
	found := GP64()
	mask := GP64()
	first := t.zero().AsX()
	eight := t.load(integer(0x00080008)).AsX()
	XORQ(found, found)
	whileAtLeast("eight", lengthOf("values"), 8, func() {
		v := t.load(values)
		greater := t.vector()
		places := XMM()
		VPMAXUD(bound, v, greater)
		VPCMPEQD(greater, v, v)
		VMOVMSKPS(v, mask.As32())
		XORQ(U32(0xff), mask)
		ADDQ(mask, mask) // a row of the table has 16 bytes
		VPADDW(table.Idx(mask, 8), first, places)
		VMOVDQU(places, room.Idx(found, 2))
		POPCNTQ(mask, mask)
		ADDQ(mask, found)
		VPADDW(eight, first, first)
		ADDQ(U32(32), values.Base)
	})
	Store(found, ReturnIndex(0))
	leave()
}
