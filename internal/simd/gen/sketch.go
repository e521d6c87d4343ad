package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:staticcheck // avo programs read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	kernels["sketch"] = func() { sketchDistances(targetAVX2) }
}

// sketchDistances takes eight sketches at a time, so that their sums can be folded together.
func sketchDistances(t target) {
	t.function("sketchDistances", "func(out []uint32, query, sketches *[32]int8)")
	out, n := sliceParam("out"), lengthOf("out")
	query, sketches := t.loadBytes("query", 32)[0], Mem{Base: Load(Param("sketches"), GP64())}
	everyLane := func(bits uint32) reg.VecVirtual {
		scalar, v := GP32(), t.vector()
		MOVL(U32(bits), scalar)
		VMOVD(scalar, v.AsX())
		VPBROADCASTD(v.AsX(), v)
		return v
	}
	limit, ones := everyLane(0x7f7f7f7f), everyLane(0x00010001)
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
