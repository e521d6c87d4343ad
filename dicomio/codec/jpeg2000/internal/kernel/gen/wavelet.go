package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:staticcheck // avo programs read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck
	"github.com/mmcloughlin/avo/reg"

	"example.com/akin/internal/simd/asm"
)

// wavelet writes the kernels of wavelet.go. The rows of a wavelet are short, so AVX2 serves every processor.
func wavelet(t asm.Target) {
	liftIntegers(t)
	liftReals(t)
	interleave(t, "Integers", "int32")
	interleave(t, "Reals", "float32")
	dequantiseIntegers(t)
	dequantiseReals(t)
	narrow(t, "Integers", "int32", VMOVDQU)
	narrow(t, "Reals", "float32", func(from, to Op) { VCVTPS2DQ(from, to) })
}

func liftIntegers(t asm.Target) {
	t.Function("liftIntegers", "func(row, before, after []int32, sign int32, shift uint32)")
	row := asm.SliceParam("row")
	before := asm.SliceParam("before")
	after := asm.SliceParam("after")
	sign := t.BroadcastParam("sign")
	shift := t.BroadcastParam("shift")
	bias := t.Vector()
	VPAND(asm.Integer(2), shift, bias)
	t.EachVector("lift", asm.LengthOf("row"), func(at func(Mem) Mem) {
		v := t.Load(at(before))
		VPADDD(at(after), v, v)
		VPADDD(bias, v, v)
		VPSRAVD(shift, v, v)
		VPSIGND(sign, v, v)
		VPADDD(at(row), v, v)
		VMOVDQU(v, at(row))
	})
	asm.Leave()
}

func liftReals(t asm.Target) {
	t.Function("liftReals", "func(row, before, after []float32, weight float32)")
	row := asm.SliceParam("row")
	before := asm.SliceParam("before")
	after := asm.SliceParam("after")
	weight := t.BroadcastParam("weight")
	t.EachVector("lift", asm.LengthOf("row"), func(at func(Mem) Mem) {
		v := t.Load(at(before))
		VADDPS(at(after), v, v)
		VMULPS(weight, v, v)
		VADDPS(at(row), v, v)
		VMOVUPS(v, at(row))
	})
	asm.Leave()
}

// storeInterleaved writes the lanes of two vectors in turn.
func storeInterleaved(to Mem, even, odd reg.VecVirtual) {
	low, high := YMM(), YMM()
	VPUNPCKLDQ(odd, even, low)
	VPUNPCKHDQ(odd, even, high)
	VMOVDQU(low.AsX(), to)
	VMOVDQU(high.AsX(), to.Offset(16))
	VEXTRACTI128(U8(1), low, to.Offset(32))
	VEXTRACTI128(U8(1), high, to.Offset(48))
}

func interleave(t asm.Target, name, element string) {
	t.Function("interleave"+name, "func(dst, even, odd []"+element+")")
	dst := asm.SliceParam("dst")
	even := asm.SliceParam("even")
	odd := asm.SliceParam("odd")
	t.EachVector("pairs", asm.LengthOf("odd"), func(at func(Mem) Mem) {
		storeInterleaved(dst, t.Load(at(even)), t.Load(at(odd)))
		ADDQ(U32(8*t.Lanes), dst.Base)
	})
	asm.Leave()
}

func dequantiseIntegers(t asm.Target) {
	t.Function("dequantiseIntegers", "func(dst []int32, src []uint32)")
	dst, src := asm.SliceParam("dst"), asm.SliceParam("src")
	t.EachVector("convert", asm.LengthOf("dst"), func(at func(Mem) Mem) {
		v := t.Load(at(src))
		magnitude := t.Vector()
		VPADDD(v, v, magnitude)
		VPSRLD(U8(2), magnitude, magnitude)
		VPSIGND(v, magnitude, v)
		VMOVDQU(v, at(dst))
	})
	asm.Leave()
}

func dequantiseReals(t asm.Target) {
	t.Function("dequantiseReals", "func(dst []float32, src []uint32, halfStep float32)")
	dst := asm.SliceParam("dst")
	src := asm.SliceParam("src")
	halfStep := t.BroadcastParam("halfStep")
	signBit := t.Load(asm.Integer(1 << 31))
	t.EachVector("convert", asm.LengthOf("dst"), func(at func(Mem) Mem) {
		v := t.Load(at(src))
		magnitude := t.Vector()
		VPANDN(v, signBit, magnitude)
		VCVTDQ2PS(magnitude, magnitude)
		VMULPS(halfStep, magnitude, magnitude)
		VPAND(signBit, v, v)
		VPOR(magnitude, v, v)
		VMOVDQU(v, at(dst))
	})
	asm.Leave()
}

func narrow(t asm.Target, name, element string, loadIntegers func(from, to Op)) {
	t.Function("narrow"+name, "func(dst []uint16, src []"+element+", low, high, shift int32)")
	dst, src := asm.SliceParam("dst"), asm.SliceParam("src")
	low := t.BroadcastParam("low")
	high := t.BroadcastParam("high")
	shift := t.BroadcastParam("shift")
	t.EachVector("narrow", asm.LengthOf("src"), func(at func(Mem) Mem) {
		v := t.Vector()
		upper := XMM()
		loadIntegers(at(src), v)
		VPMAXSD(low, v, v)
		VPMINSD(high, v, v)
		VPADDD(shift, v, v)
		VPAND(asm.Integer(0xFFFF), v, v)
		VEXTRACTI128(U8(1), v, upper)
		VPACKUSDW(upper, v.AsX(), upper)
		VMOVDQU(upper, dst)
		ADDQ(U32(2*t.Lanes), dst.Base)
	})
	asm.Leave()
}
