package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:staticcheck // avo programs read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck
	"github.com/mmcloughlin/avo/reg"
)

// The byte kernels wait for memory, not for arithmetic, so AVX2 serves nearly all.
func init() {
	kernels["bytes"] = func() {
		firstRise(targetAVX2)
		maskedWindowSum(targetAVX2)
		byteDistances(targetAVX2)
		nibbleDistance(targetAVX2)
		dotInt8(targetAVX2)
		dotInt8VNNI()
	}
}

// firstRise returns the first place in the whole vectors where high exceeds low by step or more, or else their length.
func firstRise(t target) {
	t.function("firstRise", "func(low, high []byte, step uint8) int")
	low := sliceParam("low")
	high := sliceParam("high")
	step := t.vector()
	i := GP64()
	found := GP64()
	VPBROADCASTB(paramAddress("step"), step)
	XORQ(i, i)
	whileAtLeast("block", lengthOf("low"), 32, func() {
		v := t.load(high.Idx(i, 1))
		VPSUBUSB(low.Idx(i, 1), v, v)
		VPMINUB(step, v, v)
		VPCMPEQB(step, v, v)
		VPMOVMSKB(v, found.As32())
		TESTL(found.As32(), found.As32())
		JNZ(LabelRef("found"))
		ADDQ(U32(32), i)
	})
	Store(i, ReturnIndex(0))
	leave()
	Label("found")
	BSFL(found.As32(), found.As32())
	ADDQ(found, i)
	Store(i, ReturnIndex(0))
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
	mask := t.loadBytes("mask", 128)
	tally := sliceParam("tally")
	windows := Mem{Base: Load(Param("windows"), GP64())}
	n := Load(Param("n"), GP64())
	sum := t.zero()
	zero := t.zero()
	from := GP64()
	to := GP64()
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
	t.returnSum(sum)
}

func byteDistances(t target) {
	t.function("byteDistances", "func(out []uint32, query, keys *[256]byte)")
	out := sliceParam("out")
	n := lengthOf("out")
	query := t.loadBytes("query", 256)
	keys := Mem{Base: Load(Param("keys"), GP64())}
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

func nibbleDistance(t target) {
	t.function("nibbleDistance", "func(a, b []byte) uint32")
	a := sliceParam("a")
	b := sliceParam("b")
	sum := t.zero()
	nibbles := t.load(integer(0x0f0f0f0f))
	ones := t.load(integer(0x00010001))
	whileAtLeast("block", lengthOf("a"), 32, func() {
		x, y := t.load(a), t.load(b)
		for half := range 2 {
			if half == 1 {
				VPSRLW(U8(4), x, x)
				VPSRLW(U8(4), y, y)
			}
			d, other := t.vector(), t.vector()
			VPAND(nibbles, x, d)
			VPAND(nibbles, y, other)
			VPSUBB(other, d, d)
			VPABSB(d, d)
			VPMADDUBSW(d, d, d)
			VPMADDWD(ones, d, d)
			VPADDD(d, sum, sum)
		}
		ADDQ(U32(32), a.Base)
		ADDQ(U32(32), b.Base)
	})
	t.returnSum(sum)
}

func dotInt8(t target) {
	t.function("dotInt8", "func(a, b []int8) int32")
	a := sliceParam("a")
	b := sliceParam("b")
	n := lengthOf("a")
	sum := t.zero()
	whileAtLeast("block", n, 32, func() {
		PREFETCHT0(b.Offset(2048))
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
	t.returnSum(sum)
}

// dotInt8VNNI makes a unsigned, as the instruction wants, by adding 128, and takes 128·b away again.
func dotInt8VNNI() {
	t := targetAVX512
	t.suffix = "VNNI"
	t.function("dotInt8", "func(a, b []int8) int32")
	a := sliceParam("a")
	b := sliceParam("b")
	n := lengthOf("a")
	shift := t.load(integer(0x80808080))
	sums := [2]reg.VecVirtual{t.zero(), t.zero()}
	excess := [2]reg.VecVirtual{t.zero(), t.zero()}
	whileAtLeast("block", n, 128, func() {
		for i := range sums {
			PREFETCHT0(b.Offset(4096 + 64*i))
			x, y := t.vector(), t.load(b.Offset(64*i))
			VXORPS(a.Offset(64*i), shift, x)
			VPDPBUSD(y, x, sums[i])
			VPDPBUSD(y, shift, excess[i])
		}
		ADDQ(U32(128), a.Base)
		ADDQ(U32(128), b.Base)
	})
	VPADDD(sums[1], sums[0], sums[0])
	VPSUBD(excess[0], sums[0], sums[0])
	VPSUBD(excess[1], sums[0], sums[0])
	t.returnSum(sums[0])
}
