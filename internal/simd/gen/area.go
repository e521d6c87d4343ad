package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"   //nolint:staticcheck // avo programs read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	kernels["area"] = func() {
		forEachTarget(addScaled)()
		forEachTarget(drainColumns)()
		cellMeans(targetAVX2)
		roundToBytes(targetAVX2)
	}
}

func addScaled(t target) {
	t.function("addScaled", "func(sums []uint32, src []byte, weight uint32)")
	sums, src, n := sliceParam("sums"), sliceParam("src"), lengthOf("src")
	weight, v := t.broadcastParam("weight"), t.vector()
	whileAtLeast("block", n, 32, func() {
		for i := 0; i < 32; i += t.lanes {
			VPMOVZXBD(src.Offset(i), v)
			VPMULLD(weight, v, v)
			VPADDD(sums.Offset(4*i), v, v)
			VMOVUPS(v, sums.Offset(4*i))
		}
		ADDQ(U32(32), src.Base)
		ADDQ(U32(128), sums.Base)
	})
	leave()
}

func drainColumns(t target) {
	t.function("drainColumns", "func(tally, columns []uint32)")
	tally, columns, carry, zero := sliceParam("tally"), sliceParam("columns"), t.zero(), t.zero()
	lastLane := t.load(constant(math.Float32frombits(uint32(t.lanes - 1))))
	t.eachVector("loop", lengthOf("columns"), func(at func(Mem) Mem) {
		v, moved := t.load(at(columns)), t.vector()
		VMOVUPS(zero, at(columns))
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
	means, tally, edges := sliceParam("means"), sliceParam("tally"), sliceParam("edges")
	unit, scale, big := t.broadcastParam("unit"), t.vector(), t.vector()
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
		pairs, beyond := loadPairs(func(n int) Mem {
			pixel := GP64()
			MOVLQZX(edges.Offset(8*n+4), pixel)
			return tally.Idx(pixel, 4)
		}), t.vector()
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
	dst, src, half := sliceParam("dst"), sliceParam("src"), t.load(constant(0.5))
	t.eachVector("loop", lengthOf("src"), func(at func(Mem) Mem) {
		v, high := t.vector(), XMM()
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
