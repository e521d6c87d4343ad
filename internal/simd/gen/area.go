package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"   //nolint:staticcheck // avo programs read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	kernels["area"] = func() {
		addBytes(targetAVX2)
		packBytes(targetAVX2)
		forEachTarget(tallyColumns)()
		cellMeans(targetAVX2)
		roundToBytes(targetAVX2)
	}
}

func addBytes(t target) {
	t.function("addBytes", "func(sums []uint16, src []byte)")
	sums := sliceParam("sums")
	src := sliceParam("src")
	v := t.vector()
	whileAtLeast("block", lengthOf("src"), 16, func() {
		VPMOVZXBW(src, v)
		VPADDW(sums, v, v)
		VMOVUPS(v, sums)
		ADDQ(U8(16), src.Base)
		ADDQ(U8(32), sums.Base)
	})
	leave()
}

func packBytes(t target) {
	t.function("packBytes", "func(dst []uint8, src []uint16)")
	dst := sliceParam("dst")
	src := sliceParam("src")
	v := XMM()
	whileAtLeast("block", lengthOf("src"), 16, func() {
		VMOVDQU(src, v)
		VPACKUSWB(src.Offset(16), v, v)
		VMOVDQU(v, dst)
		ADDQ(U8(32), src.Base)
		ADDQ(U8(16), dst.Base)
	})
	leave()
}

func tallyColumns(t target) {
	t.function("tallyColumns", "func(tally, owed []uint32, whole, cut []uint16, h, part uint32)")
	tally := sliceParam("tally")
	owed := sliceParam("owed")
	whole := sliceParam("whole")
	cut := sliceParam("cut")
	h := t.broadcastParam("h")
	part := t.broadcastParam("part")
	carry := t.zero()
	zero := t.zero()
	lastLane := t.load(integer(uint32(t.lanes - 1)))
	t.eachVector("loop", lengthOf("owed"), func(at func(Mem) Mem) {
		v, moved := t.vector(), t.vector()
		VPMOVZXWD(whole, v)
		VPMOVZXWD(cut, moved)
		if t.lanes == 16 {
			VMOVUPS(zero.AsY(), whole)
		} else {
			VMOVUPS(zero.AsX(), whole)
		}
		ADDQ(U8(2*t.lanes), whole.Base)
		ADDQ(U8(2*t.lanes), cut.Base)
		VPMULLD(h, v, v)
		VPMULLD(part, moved, moved)
		VPSUBD(at(owed), v, v)
		VMOVUPS(moved, at(owed))
		VPADDD(moved, v, v)
		for lanes := 1; lanes < t.lanes; lanes *= 2 {
			switch {
			case t.lanes == 16:
				VALIGND(U8(16-lanes), zero, v, moved)
			case lanes < 4: // within each half
				VPSLLDQ(U8(4*lanes), v, moved)
			default:
				VPSHUFD(U8(0xff), v, moved)
				VPERM2I128(U8(0x08), moved, moved, moved)
			}
			VPADDD(moved, v, v)
		}
		VPERMD(v, lastLane, moved)
		VPADDD(carry, v, v)
		VMOVUPS(v, at(tally))
		VPADDD(moved, carry, carry)
	})
	leave()
}

// loadPairs loads four pairs of 32-bit values one by one, which AMD's processors do faster than they gather.
func loadPairs(address func(n int) Mem) reg.VecVirtual {
	pairs := YMM()
	VBROADCASTSD(address(0), pairs)
	for n := 1; n < 4; n++ {
		pair := YMM()
		VBROADCASTSD(address(n), pair)
		VBLENDPD(U8(1<<n), pair, pairs, pairs)
	}
	return pairs
}

// cellMeans works on four lanes of 64 bits, of which a product takes the low halves.
func cellMeans(t target) {
	t.function("cellMeans", "func(means []float32, tally []uint32, edges [][2]uint32, unit uint32, scale float64)")
	means := sliceParam("means")
	tally := sliceParam("tally")
	edges := sliceParam("edges")
	unit := t.broadcastParam("unit")
	scale := t.vector()
	big := t.vector()
	VBROADCASTSD(paramAddress("scale"), scale)
	VBROADCASTSD(ConstData("two52", U64(math.Float64bits(1<<52))), big) // its low bits hold a whole number
	// lessPrevious takes from each lane the one before it. last carries that over from the last call.
	lessPrevious := func(v, last reg.VecVirtual) reg.VecVirtual {
		turned, out := t.vector(), t.vector()
		VPERMQ(U8(0b10_01_00_11), v, turned)
		VPBLENDD(U8(0b11), last, turned, out)
		VMOVDQA(turned, last)
		VPSUBQ(out, v, out)
		return out
	}
	lastPairs, lastBeyond := t.zero(), t.zero()
	whileAtLeast("block", lengthOf("edges"), 4, func() {
		pairs := loadPairs(func(n int) Mem {
			pixel := GP64()
			MOVLQZX(edges.Offset(8*n+4), pixel)
			return tally.Idx(pixel, 4)
		})
		beyond := t.vector()
		VPSRLQ(U8(32), pairs, beyond)
		VPSUBD(pairs, beyond, beyond)
		VPMULUDQ(edges, beyond, beyond)
		sum := lessPrevious(pairs, lastPairs)
		VPMULUDQ(unit, sum, sum)
		VPADDQ(lessPrevious(beyond, lastBeyond), sum, sum)
		VPOR(big, sum, sum)
		VSUBPD(big, sum, sum)
		VMULPD(scale, sum, sum)
		VCVTPD2PSY(sum, sum.AsX())
		VMOVUPS(sum.AsX(), means)
		ADDQ(U8(32), edges.Base)
		ADDQ(U8(16), means.Base)
	})
	leave()
}

func roundToBytes(t target) {
	t.function("roundToBytes", "func(dst []uint8, src []float32)")
	dst := sliceParam("dst")
	src := sliceParam("src")
	half := t.load(constant(0.5))
	t.eachVector("loop", lengthOf("src"), func(at func(Mem) Mem) {
		v := t.vector()
		high := XMM()
		VADDPS(at(src), half, v)
		VCVTTPS2DQ(v, v)
		VEXTRACTI128(U8(1), v, high)
		VPACKSSDW(high, v.AsX(), high)
		VPACKUSWB(high, high, high)
		VMOVQ(high, dst)
		ADDQ(U8(t.lanes), dst.Base)
	})
	leave()
}
