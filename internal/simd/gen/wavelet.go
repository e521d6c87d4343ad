package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:staticcheck // avo programs read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck
	"github.com/mmcloughlin/avo/reg"
)

// The rows of a wavelet are short, so AVX2 serves every processor.
func init() {
	kernels["wavelet"] = func() {
		t := targetAVX2
		liftIntegers(t)
		liftReals(t)
		interleave(t, "Integers", "int32")
		interleave(t, "Reals", "float32")
		dequantiseIntegers(t)
		dequantiseReals(t)
		narrow(t, "Integers", "int32", VMOVDQU)
		narrow(t, "Reals", "float32", func(from, to Op) { VCVTPS2DQ(from, to) })
	}
}

func liftIntegers(t target) {
	t.function("liftIntegers", "func(row, before, after []int32, sign int32, shift uint32)")
	row := sliceParam("row")
	before := sliceParam("before")
	after := sliceParam("after")
	sign := t.broadcastParam("sign")
	shift := t.broadcastParam("shift")
	bias := t.vector()
	VPAND(integer(2), shift, bias)
	t.eachVector("lift", lengthOf("row"), func(at func(Mem) Mem) {
		v := t.load(at(before))
		VPADDD(at(after), v, v)
		VPADDD(bias, v, v)
		VPSRAVD(shift, v, v)
		VPSIGND(sign, v, v)
		VPADDD(at(row), v, v)
		VMOVDQU(v, at(row))
	})
	leave()
}

func liftReals(t target) {
	t.function("liftReals", "func(row, before, after []float32, weight float32)")
	row := sliceParam("row")
	before := sliceParam("before")
	after := sliceParam("after")
	weight := t.broadcastParam("weight")
	t.eachVector("lift", lengthOf("row"), func(at func(Mem) Mem) {
		v := t.load(at(before))
		VADDPS(at(after), v, v)
		VMULPS(weight, v, v)
		VADDPS(at(row), v, v)
		VMOVUPS(v, at(row))
	})
	leave()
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

func interleave(t target, name, element string) {
	t.function("interleave"+name, "func(dst, even, odd []"+element+")")
	dst := sliceParam("dst")
	even := sliceParam("even")
	odd := sliceParam("odd")
	t.eachVector("pairs", lengthOf("odd"), func(at func(Mem) Mem) {
		storeInterleaved(dst, t.load(at(even)), t.load(at(odd)))
		ADDQ(U32(8*t.lanes), dst.Base)
	})
	leave()
}

func dequantiseIntegers(t target) {
	t.function("dequantiseIntegers", "func(dst []int32, src []uint32)")
	dst, src := sliceParam("dst"), sliceParam("src")
	t.eachVector("convert", lengthOf("dst"), func(at func(Mem) Mem) {
		v := t.load(at(src))
		magnitude := t.vector()
		VPADDD(v, v, magnitude)
		VPSRLD(U8(2), magnitude, magnitude)
		VPSIGND(v, magnitude, v)
		VMOVDQU(v, at(dst))
	})
	leave()
}

func dequantiseReals(t target) {
	t.function("dequantiseReals", "func(dst []float32, src []uint32, halfStep float32)")
	dst := sliceParam("dst")
	src := sliceParam("src")
	halfStep := t.broadcastParam("halfStep")
	signBit := t.load(integer(1 << 31))
	t.eachVector("convert", lengthOf("dst"), func(at func(Mem) Mem) {
		v := t.load(at(src))
		magnitude := t.vector()
		VPANDN(v, signBit, magnitude)
		VCVTDQ2PS(magnitude, magnitude)
		VMULPS(halfStep, magnitude, magnitude)
		VPAND(signBit, v, v)
		VPOR(magnitude, v, v)
		VMOVDQU(v, at(dst))
	})
	leave()
}

func narrow(t target, name, element string, loadIntegers func(from, to Op)) {
	t.function("narrow"+name, "func(dst []uint16, src []"+element+", low, high, shift int32)")
	dst, src := sliceParam("dst"), sliceParam("src")
	low := t.broadcastParam("low")
	high := t.broadcastParam("high")
	shift := t.broadcastParam("shift")
	t.eachVector("narrow", lengthOf("src"), func(at func(Mem) Mem) {
		v := t.vector()
		upper := XMM()
		loadIntegers(at(src), v)
		VPMAXSD(low, v, v)
		VPMINSD(high, v, v)
		VPADDD(shift, v, v)
		VPAND(integer(0xFFFF), v, v)
		VEXTRACTI128(U8(1), v, upper)
		VPACKUSDW(upper, v.AsX(), upper)
		VMOVDQU(upper, dst)
		ADDQ(U32(2*t.lanes), dst.Base)
	})
	leave()
}
