package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:staticcheck // avo programs read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck
	"github.com/mmcloughlin/avo/reg"
)

// The byte kernels wait for memory, not for arithmetic, so AVX2 serves every processor.
func init() {
	kernels["bytes"] = func() {
		addScaledBytes(targetAVX2)
		maskedWindowSum(targetAVX2)
		byteDistances(targetAVX2)
		dotInt8(targetAVX2)
	}
}

func addScaledBytes(t target) {
	t.function("addScaledBytes", "func(sums []uint32, src []byte, weight uint32)")
	sums, src, n := sliceParam("sums"), sliceParam("src"), lengthOf("src")
	weight, v := t.vector(), t.vector()
	VMOVD(Load(Param("weight"), GP32()), weight.AsX())
	VPBROADCASTD(weight.AsX(), weight)
	whileAtLeast("block", n, 32, func() {
		for i := range 4 {
			VPMOVZXBD(src.Offset(8*i), v)
			VPMULLD(weight, v, v)
			VPADDD(sums.Offset(32*i), v, v)
			VMOVDQU(v, sums.Offset(32*i))
		}
		ADDQ(U32(32), src.Base)
		ADDQ(U32(128), sums.Base)
	})
	leave()
}

// loadBytes loads n bytes into as many vectors as they need.
func (t target) loadBytes(name string, n int) []reg.VecVirtual {
	from := Mem{Base: Load(Param(name), GP64())}
	vectors := make([]reg.VecVirtual, n/(4*t.lanes))
	for i := range vectors {
		vectors[i] = t.load(from.Offset(4 * t.lanes * i))
	}
	return vectors
}

func maskedWindowSum(t target) {
	t.function("maskedWindowSum", "func(mask *[128]byte, tally []byte, windows *uint16, n int) uint32")
	mask, tally := t.loadBytes("mask", 128), sliceParam("tally")
	windows, n := Mem{Base: Load(Param("windows"), GP64())}, Load(Param("n"), GP64())
	sum, zero, from, to := t.zero(), t.zero(), GP64(), GP64()
	whileAtLeast("window", n, 1, func() {
		MOVWQZX(windows, from)
		MOVWQZX(windows.Offset(2), to)
		for i, m := range mask {
			v := t.load(tally.Idx(to, 1).Offset(32 * i))
			VPSUBB(tally.Idx(from, 1).Offset(32*i), v, v)
			VPAND(m, v, v)
			VPSADBW(zero, v, v)
			VPADDD(v, sum, sum)
		}
		ADDQ(U32(4), windows.Base)
	})
	result := GP32()
	VMOVD(t.reduce(sum, VPADDD), result)
	Store(result, ReturnIndex(0))
	leave()
}

func byteDistances(t target) {
	t.function("byteDistances", "func(out []uint32, query, keys *[256]byte)")
	out, n := sliceParam("out"), lengthOf("out")
	query, keys := t.loadBytes("query", 256), Mem{Base: Load(Param("keys"), GP64())}
	whileAtLeast("key", n, 1, func() {
		sum, v := t.vector(), t.vector()
		VPSADBW(keys, query[0], sum)
		for i := 1; i < len(query); i++ {
			VPSADBW(keys.Offset(32*i), query[i], v)
			VPADDD(v, sum, sum)
		}
		VMOVD(t.reduce(sum, VPADDD), out)
		ADDQ(U32(256), keys.Base)
		ADDQ(U32(4), out.Base)
	})
	leave()
}

func dotInt8(t target) {
	t.function("dotInt8", "func(a, b []int8) int32")
	a, b, n := sliceParam("a"), sliceParam("b"), lengthOf("a")
	sum := t.zero()
	whileAtLeast("block", n, 32, func() {
		for i := range 2 {
			x, y := t.vector(), t.vector()
			VPMOVSXBW(a.Offset(16*i), x)
			VPMOVSXBW(b.Offset(16*i), y)
			VPMADDWD(x, y, x)
			VPADDD(x, sum, sum)
		}
		ADDQ(U32(32), a.Base)
		ADDQ(U32(32), b.Base)
	})
	result := GP32()
	VMOVD(t.reduce(sum, VPADDD), result)
	Store(result, ReturnIndex(0))
	leave()
}
