package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"   //nolint:staticcheck // avo programs read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck
	"github.com/mmcloughlin/avo/reg"

	"example.com/akin/internal/simd/asm"
)

func init() {
	kernels["area"] = func() {
		addBytes(asm.AVX2)
		packBytes(asm.AVX2)
		asm.ForEachTarget(tallyColumns)()
		cellMeans(asm.AVX2)
		roundToBytes(asm.AVX2)
	}
}

func addBytes(t asm.Target) {
	t.Function("addBytes", "func(sums []uint16, src []byte)")
	sums := asm.SliceParam("sums")
	src := asm.SliceParam("src")
	v := t.Vector()
	asm.WhileAtLeast("block", asm.LengthOf("src"), 16, func() {
		VPMOVZXBW(src, v)
		VPADDW(sums, v, v)
		VMOVUPS(v, sums)
		ADDQ(U8(16), src.Base)
		ADDQ(U8(32), sums.Base)
	})
	asm.Leave()
}

func packBytes(t asm.Target) {
	t.Function("packBytes", "func(dst []uint8, src []uint16)")
	dst := asm.SliceParam("dst")
	src := asm.SliceParam("src")
	v := XMM()
	asm.WhileAtLeast("block", asm.LengthOf("src"), 16, func() {
		VMOVDQU(src, v)
		VPACKUSWB(src.Offset(16), v, v)
		VMOVDQU(v, dst)
		ADDQ(U8(32), src.Base)
		ADDQ(U8(16), dst.Base)
	})
	asm.Leave()
}

// tallyColumns is the assembly for tallyColumnsGo. Carry holds the sum of all vectors before the current one.
func tallyColumns(t asm.Target) {
	t.Function("tallyColumns", "func(tally, owed []uint32, whole, cut []uint16, h, part uint32)")
	tally := asm.SliceParam("tally")
	owed := asm.SliceParam("owed")
	whole := asm.SliceParam("whole")
	cut := asm.SliceParam("cut")
	h := t.BroadcastParam("h")
	part := t.BroadcastParam("part")
	carry := t.Zero()
	zero := t.Zero()
	t.EachVector("loop", asm.LengthOf("owed"), func(at func(Mem) Mem) {
		v, moved := t.Vector(), t.Vector()
		VPMOVZXWD(whole, v)
		VPMOVZXWD(cut, moved)
		if t.Lanes == 16 {
			VMOVUPS(zero.AsY(), whole)
		} else {
			VMOVUPS(zero.AsX(), whole)
		}
		ADDQ(U8(2*t.Lanes), whole.Base)
		ADDQ(U8(2*t.Lanes), cut.Base)
		VPMULLD(h, v, v)
		VPMULLD(part, moved, moved)
		VPSUBD(at(owed), v, v)
		VMOVUPS(moved, at(owed))
		VPADDD(moved, v, v)
		total := runningSum(t, v, zero)
		VPADDD(carry, v, v)
		VMOVUPS(v, at(tally))
		VPADDD(total, carry, carry)
	})
	asm.Leave()
}

// runningSum adds to each lane of v all the lanes before it, and returns the total in every lane.
// It adds v to itself moved by 1, 2, 4 and 8 lanes.
func runningSum(t asm.Target, v, zero reg.VecVirtual) (total reg.VecVirtual) {
	total = t.Vector()
	moved := t.Vector()
	if t.Lanes == 16 {
		for lanes := 1; lanes < t.Lanes; lanes *= 2 {
			VALIGND(U8(16-lanes), zero, v, moved)
			VPADDD(moved, v, v)
		}
		VPERMD(v, t.Load(asm.Integer(15)), total)
		return total
	}
	// AVX2 is slow to move values between the halves of a vector, so each half is summed by itself first.
	for _, lanes := range []int{1, 2} {
		VPSLLDQ(U8(4*lanes), v, moved)
		VPADDD(moved, v, v)
	}
	VPSHUFD(U8(0xff), v, total)
	VPERM2I128(U8(0x01), total, total, moved)
	VPADDD(moved, total, total)
	VPBLENDD(U8(0xf0), moved, zero, moved)
	VPADDD(moved, v, v)
	return total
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
func cellMeans(t asm.Target) {
	t.Function("cellMeans", "func(means []float32, tally []uint32, edges [][2]uint32, unit uint32, scale float64)")
	means := asm.SliceParam("means")
	tally := asm.SliceParam("tally")
	edges := asm.SliceParam("edges")
	unit := t.BroadcastParam("unit")
	scale := t.Vector()
	big := t.Vector()
	VBROADCASTSD(asm.ParamAddress("scale"), scale)
	// A whole number put in the low bits of 2⁵² makes the float 2⁵² plus that number. That converts it.
	VBROADCASTSD(ConstData("two52", U64(math.Float64bits(1<<52))), big)
	// lessPrevious subtracts from each lane the one before it. The last lane of the previous call is kept in last.
	lessPrevious := func(v, last reg.VecVirtual) reg.VecVirtual {
		turned, out := t.Vector(), t.Vector()
		VPERMQ(U8(0b10_01_00_11), v, turned)
		VPBLENDD(U8(0b11), last, turned, out)
		VMOVDQA(turned, last)
		VPSUBQ(out, v, out)
		return out
	}
	lastPairs, lastBeyond := t.Zero(), t.Zero()
	asm.WhileAtLeast("block", asm.LengthOf("edges"), 4, func() {
		pairs := loadPairs(func(n int) Mem {
			pixel := GP64()
			MOVLQZX(edges.Offset(8*n+4), pixel)
			return tally.Idx(pixel, 4)
		})
		beyond := t.Vector()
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
	asm.Leave()
}

func roundToBytes(t asm.Target) {
	t.Function("roundToBytes", "func(dst []uint8, src []float32)")
	dst := asm.SliceParam("dst")
	src := asm.SliceParam("src")
	half := t.Load(asm.Float(0.5))
	t.EachVector("loop", asm.LengthOf("src"), func(at func(Mem) Mem) {
		v := t.Vector()
		high := XMM()
		VADDPS(at(src), half, v)
		VCVTTPS2DQ(v, v)
		VEXTRACTI128(U8(1), v, high)
		VPACKSSDW(high, v.AsX(), high)
		VPACKUSWB(high, high, high)
		VMOVQ(high, dst)
		ADDQ(U8(t.Lanes), dst.Base)
	})
	asm.Leave()
}
