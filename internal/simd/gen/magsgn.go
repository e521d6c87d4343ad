package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:staticcheck // avo programs read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck
	"github.com/mmcloughlin/avo/reg"
)

func init() { kernels["magsgn"] = func() { magSgn(targetAVX2) } }

// The first bit of each pattern in a quad.
const (
	rhoBit   = 4
	setBit   = 8
	knownBit = 12
)

// magSgn decodes eight quads at once, one in each lane. The lengths of their values depend only on
// the row above, so a running sum tells where each value starts.
func magSgn(t target) {
	rotation := GLOBL("rotation", RODATA|NOPTR)
	for i := range t.lanes {
		DATA(4*i, U32((i+t.lanes-1)%t.lanes))
	}
	t.function("magSgn", "func(top, bottom []uint32, quads []uint16, residuals []uint8, above []uint32, code []byte, "+
		"lastWord, plane, from uint32) (at, west, largest uint32)")
	top := sliceParam("top")
	bottom := sliceParam("bottom")
	above := sliceParam("above")
	quads := sliceParam("quads")
	residuals := sliceParam("residuals")
	code := sliceParam("code")
	at := t.broadcastParam("from")
	west := t.zero()
	largest := t.zero()

	whileAtLeast("quads", lengthOf("quads"), t.lanes, func() {
		q, bound := t.vector(), t.vector()
		VPMOVZXWD(quads, q)
		VPMOVZXBD(residuals, bound)
		VPADDD(t.predictedBound(q, above), bound, bound)
		VPMAXUD(bound, largest, largest)

		length := func(sample int) reg.VecVirtual {
			n := t.flag(q, rhoBit+sample)
			VPAND(bound, n, n)
			VPADDD(t.flag(q, knownBit+sample), n, n)
			return n
		}
		lengths := [4]reg.VecVirtual{length(0), length(1), length(2), length(3)}
		total := t.vector()
		VPADDD(lengths[0], lengths[1], total)
		VPADDD(lengths[2], total, total)
		VPADDD(lengths[3], total, total)
		position := t.runningSum(total)
		VPADDD(at, position, position)
		VPERMD(position, t.load(integer(7)), at)
		VPSUBD(total, position, position)

		var values [4]reg.VecVirtual
		for sample, n := range lengths {
			values[sample] = t.takeBits(code, position, n)
			// A bit that is set is also known, so it lies just above those that were read.
			set := t.flag(q, setBit+sample)
			VPSLLVD(n, set, set)
			VPSUBD(set, values[sample], values[sample])
		}

		corners, rotated := t.vector(), t.vector()
		VPERMD(values[3], t.load(rotation), rotated)
		VPBLENDD(U8(1), west, rotated, corners)
		VMOVDQA(rotated, west)
		VPOR(values[1], corners, corners)
		VMOVDQU(corners, above)

		for sample, v := range values {
			t.toCoefficients(v, t.flag(q, rhoBit+sample))
		}
		storeInterleaved(top, values[0], values[2])
		storeInterleaved(bottom, values[1], values[3])

		ADDQ(U32(8*t.lanes), top.Base)
		ADDQ(U32(8*t.lanes), bottom.Base)
		ADDQ(U32(4*t.lanes), above.Base)
		ADDQ(U32(2*t.lanes), quads.Base)
		ADDQ(U32(t.lanes), residuals.Base)
	})
	for i, v := range []reg.Register{at.AsX(), west.AsX(), t.reduce(largest, VPMAXUD)} {
		result := GP32()
		VMOVD(v, result)
		Store(result, ReturnIndex(i))
	}
	leave()
}

// flag returns all ones in the lanes that have a bit set.
func (t target) flag(v reg.VecVirtual, bit int) reg.VecVirtual {
	mask := t.vector()
	VPSLLD(U8(31-bit), v, mask)
	VPSRAD(U8(31), mask, mask)
	return mask
}

// predictedBound is κ of T.814 7.3.7. The exponent of a float stands in for a count of bits.
func (t target) predictedBound(q reg.VecVirtual, above Mem) reg.VecVirtual {
	rho := t.vector()
	single := t.vector()
	exponents := t.load(above)
	VPAND(integer(15<<rhoBit), q, rho)
	VPSUBD(integer(1), rho, single)
	VPAND(rho, single, single)
	VPCMPEQD(integer(0), single, single)
	VPOR(above.Offset(4), exponents, exponents)
	VPANDN(exponents, single, exponents)
	VPOR(integer(2), exponents, exponents)
	VCVTDQ2PS(exponents, exponents)
	VPSRLD(U8(23), exponents, exponents)
	VPSUBD(integer(127), exponents, exponents)
	return exponents
}

// runningSum returns, in each of eight lanes, the sum of v's lanes up to it.
func (t target) runningSum(v reg.VecVirtual) reg.VecVirtual {
	sum, moved := t.vector(), t.vector()
	VPSLLDQ(U8(4), v, moved)
	VPADDD(moved, v, sum)
	VPSLLDQ(U8(8), sum, moved)
	VPADDD(moved, sum, sum)
	VPSHUFD(U8(0xFF), sum, moved)
	VPERM2I128(U8(0x08), moved, moved, moved) // the low half to the high, and zeros to the low
	VPADDD(moved, sum, sum)
	return sum
}

// takeBits reads n bits at each position, and advances it. No read starts after the parameter lastWord.
func (t target) takeBits(code Mem, position, n reg.VecVirtual) reg.VecVirtual {
	bits := t.zero()
	offset := t.vector()
	mask := t.vector()
	VPSRLD(U8(3), position, offset)
	VPMINUD(t.broadcastParam("lastWord"), offset, offset)
	VPCMPEQD(offset, offset, mask)
	VPGATHERDD(mask, code.Idx(offset, 1), bits)
	VPCMPEQD(mask, mask, mask)
	VPSLLVD(n, mask, mask)
	VPAND(integer(7), position, offset)
	VPSRLVD(offset, bits, bits)
	VPANDN(bits, mask, bits)
	VPADDD(n, position, position)
	return bits
}

// toCoefficients converts MagSgn values in place, shifting them by the parameter plane.
func (t target) toCoefficients(v, significant reg.VecVirtual) {
	sign := t.vector()
	VPSLLD(U8(31), v, sign)
	VPOR(integer(1), v, v)
	VPADDD(integer(2), v, v)
	VPSLLVD(t.broadcastParam("plane"), v, v)
	VPOR(sign, v, v)
	VPAND(significant, v, v)
}
