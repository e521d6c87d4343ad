package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:staticcheck // avo programs read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck
	"github.com/mmcloughlin/avo/reg"

	"example.com/akin/internal/simd/asm"
)

// These repeat the constants of package kernel: the lowest bit of each pattern in a quad.
const (
	rhoBit   = 4
	setBit   = 8
	knownBit = 12
)

// magSgn decodes eight quads at once, one in each lane. The lengths of their values depend only on
// the row above, so a running sum tells where each value starts.
func magSgn(t asm.Target) {
	rotation := GLOBL("rotation", RODATA|NOPTR)
	for i := range t.Lanes {
		DATA(4*i, U32((i+t.Lanes-1)%t.Lanes))
	}
	t.Function("magSgn", "func(top, bottom []uint32, quads []uint16, residuals []uint8, above []uint32, code []byte, "+
		"lastWord, plane, from uint32) (at, west, largest uint32)")
	top := asm.SliceParam("top")
	bottom := asm.SliceParam("bottom")
	above := asm.SliceParam("above")
	quads := asm.SliceParam("quads")
	residuals := asm.SliceParam("residuals")
	code := asm.SliceParam("code")
	at := t.BroadcastParam("from")
	west := t.Zero()
	largest := t.Zero()

	asm.WhileAtLeast("quads", asm.LengthOf("quads"), t.Lanes, func() {
		q, bound := t.Vector(), t.Vector()
		VPMOVZXWD(quads, q)
		VPMOVZXBD(residuals, bound)
		VPADDD(predictedBound(t, q, above), bound, bound)
		VPMAXUD(bound, largest, largest)

		// length returns the number of bits that a sample has in the code. A flag is −1, so adding it subtracts one.
		length := func(sample int) reg.VecVirtual {
			n := flag(t, q, rhoBit+sample)
			VPAND(bound, n, n)
			VPADDD(flag(t, q, knownBit+sample), n, n)
			return n
		}
		lengths := [4]reg.VecVirtual{length(0), length(1), length(2), length(3)}
		total := t.Vector()
		VPADDD(lengths[0], lengths[1], total)
		VPADDD(lengths[2], total, total)
		VPADDD(lengths[3], total, total)
		position := runningSum(t, total)
		VPADDD(at, position, position)
		VPERMD(position, t.Load(asm.Integer(7)), at)
		VPSUBD(total, position, position)

		var values [4]reg.VecVirtual
		for sample, n := range lengths {
			values[sample] = takeBits(t, code, position, n)
			// A bit that is set is also known, so it lies just above those that were read.
			set := flag(t, q, setBit+sample)
			VPSLLVD(n, set, set)
			VPSUBD(set, values[sample], values[sample])
		}

		// Prepare above for the next row. Each quad needs the bottom right value of the quad to its left.
		corners, rotated := t.Vector(), t.Vector()
		VPERMD(values[3], t.Load(rotation), rotated)
		VPBLENDD(U8(1), west, rotated, corners)
		VMOVDQA(rotated, west)
		VPOR(values[1], corners, corners)
		VMOVDQU(corners, above)

		for sample, v := range values {
			toCoefficients(t, v, flag(t, q, rhoBit+sample))
		}
		storeInterleaved(top, values[0], values[2])
		storeInterleaved(bottom, values[1], values[3])

		ADDQ(U32(8*t.Lanes), top.Base)
		ADDQ(U32(8*t.Lanes), bottom.Base)
		ADDQ(U32(4*t.Lanes), above.Base)
		ADDQ(U32(2*t.Lanes), quads.Base)
		ADDQ(U32(t.Lanes), residuals.Base)
	})
	for i, v := range []reg.Register{at.AsX(), west.AsX(), t.Reduce(largest, VPMAXUD)} {
		result := GP32()
		VMOVD(v, result)
		Store(result, ReturnIndex(i))
	}
	asm.Leave()
}

// flag returns all ones in the lanes of v that have the given bit set, and zero in the others.
func flag(t asm.Target, v reg.VecVirtual, bit int) reg.VecVirtual {
	mask := t.Vector()
	VPSLLD(U8(31-bit), v, mask)
	VPSRAD(U8(31), mask, mask)
	return mask
}

// predictedBound returns κ of T.814 7.3.7. AVX2 cannot count a lane's bits, so it converts the lane
// to a float and reads the exponent.
func predictedBound(t asm.Target, q reg.VecVirtual, above Mem) reg.VecVirtual {
	rho := t.Vector()
	single := t.Vector()
	exponents := t.Load(above)
	VPAND(asm.Integer(15<<rhoBit), q, rho)
	VPSUBD(asm.Integer(1), rho, single)
	VPAND(rho, single, single)
	VPCMPEQD(asm.Integer(0), single, single)
	VPOR(above.Offset(4), exponents, exponents)
	VPANDN(exponents, single, exponents)
	VPOR(asm.Integer(2), exponents, exponents)
	VCVTDQ2PS(exponents, exponents)
	VPSRLD(U8(23), exponents, exponents)
	VPSUBD(asm.Integer(127), exponents, exponents)
	return exponents
}

// runningSum returns, in each of eight lanes, the sum of v's lanes up to it.
func runningSum(t asm.Target, v reg.VecVirtual) reg.VecVirtual {
	sum, moved := t.Vector(), t.Vector()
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
func takeBits(t asm.Target, code Mem, position, n reg.VecVirtual) reg.VecVirtual {
	bits := t.Zero()
	offset := t.Vector()
	mask := t.Vector()
	VPSRLD(U8(3), position, offset)
	VPMINUD(t.BroadcastParam("lastWord"), offset, offset)
	VPCMPEQD(offset, offset, mask)
	VPGATHERDD(mask, code.Idx(offset, 1), bits)
	VPCMPEQD(mask, mask, mask)
	VPSLLVD(n, mask, mask)
	VPAND(asm.Integer(7), position, offset)
	VPSRLVD(offset, bits, bits)
	VPANDN(bits, mask, bits)
	VPADDD(n, position, position)
	return bits
}

// toCoefficients converts MagSgn values in place, shifting them by the parameter plane.
func toCoefficients(t asm.Target, v, significant reg.VecVirtual) {
	sign := t.Vector()
	VPSLLD(U8(31), v, sign)
	VPOR(asm.Integer(1), v, v)
	VPADDD(asm.Integer(2), v, v)
	VPSLLVD(t.BroadcastParam("plane"), v, v)
	VPOR(sign, v, v)
	VPAND(significant, v, v)
}
