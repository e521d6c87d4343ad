package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"   //nolint:staticcheck // avo programs read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck
	"github.com/mmcloughlin/avo/reg"

	"example.com/akin/internal/simd/asm"
)

// The byte kernels wait for memory, not for arithmetic, so AVX2 serves nearly all.
func init() {
	kernels["bytes"] = func() {
		firstRise(asm.AVX2)
		maskedWindowSum(asm.AVX2)
		byteDistances(asm.AVX2)
		nibbleDistance(asm.AVX2)
		dotInt8(asm.AVX2)
		dotInt8VNNI()
	}
}

// firstRise returns the first place in the whole vectors where high exceeds low by step or more, or else their length.
func firstRise(t asm.Target) {
	t.Function("firstRise", "func(low, high []byte, step uint8) int")
	low := asm.SliceParam("low")
	high := asm.SliceParam("high")
	step := t.Vector()
	i := GP64()
	found := GP64()
	VPBROADCASTB(asm.ParamAddress("step"), step)
	XORQ(i, i)
	asm.WhileAtLeast("block", asm.LengthOf("low"), 32, func() {
		v := t.Load(high.Idx(i, 1))
		VPSUBUSB(low.Idx(i, 1), v, v)
		VPMINUB(step, v, v)
		VPCMPEQB(step, v, v)
		VPMOVMSKB(v, found.As32())
		TESTL(found.As32(), found.As32())
		JNZ(LabelRef("found"))
		ADDQ(U32(32), i)
	})
	Store(i, ReturnIndex(0))
	asm.Leave()
	Label("found")
	BSFL(found.As32(), found.As32())
	ADDQ(found, i)
	Store(i, ReturnIndex(0))
	asm.Leave()
}

// loadBytes loads n bytes into as many vectors as they need.
func loadBytes(t asm.Target, name string, n int) []reg.VecVirtual {
	from := Mem{Base: Load(Param(name), GP64())}
	vectors := make([]reg.VecVirtual, n/(4*t.Lanes))
	for i := range vectors {
		vectors[i] = t.Load(from.Offset(4 * t.Lanes * i))
	}
	return vectors
}

func maskedWindowSum(t asm.Target) {
	t.Function("maskedWindowSum", "func(mask *[128]byte, tally []byte, windows *uint16, n int) uint32")
	mask := loadBytes(t, "mask", 128)
	tally := asm.SliceParam("tally")
	windows := Mem{Base: Load(Param("windows"), GP64())}
	n := Load(Param("n"), GP64())
	sum := t.Zero()
	zero := t.Zero()
	from := GP64()
	to := GP64()
	asm.WhileAtLeast("window", n, 1, func() {
		MOVWQZX(windows, from)
		MOVWQZX(windows.Offset(2), to)
		for i, m := range mask {
			v := t.Load(tally.Idx(to, 1).Offset(32 * i))
			VPSUBB(tally.Idx(from, 1).Offset(32*i), v, v)
			VPAND(m, v, v)
			VPSADBW(zero, v, v)
			VPADDD(v, sum, sum)
		}
		ADDQ(U32(4), windows.Base)
	})
	t.ReturnSum(sum)
}

func byteDistances(t asm.Target) {
	t.Function("byteDistances", "func(out []uint32, query, keys *[256]byte)")
	out := asm.SliceParam("out")
	n := asm.LengthOf("out")
	query := loadBytes(t, "query", 256)
	keys := Mem{Base: Load(Param("keys"), GP64())}
	asm.WhileAtLeast("key", n, 1, func() {
		sum, v := t.Vector(), t.Vector()
		VPSADBW(keys, query[0], sum)
		for i := 1; i < len(query); i++ {
			VPSADBW(keys.Offset(32*i), query[i], v)
			VPADDD(v, sum, sum)
		}
		VMOVD(t.Reduce(sum, VPADDD), out)
		ADDQ(U32(256), keys.Base)
		ADDQ(U32(4), out.Base)
	})
	asm.Leave()
}

func nibbleDistance(t asm.Target) {
	t.Function("nibbleDistance", "func(a, b []byte) uint32")
	a := asm.SliceParam("a")
	b := asm.SliceParam("b")
	sum := t.Zero()
	nibbles := t.Load(asm.Integer(0x0f0f0f0f))
	ones := t.Load(asm.Integer(0x00010001))
	asm.WhileAtLeast("block", asm.LengthOf("a"), 32, func() {
		x, y := t.Load(a), t.Load(b)
		for half := range 2 {
			if half == 1 {
				VPSRLW(U8(4), x, x)
				VPSRLW(U8(4), y, y)
			}
			d, other := t.Vector(), t.Vector()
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
	t.ReturnSum(sum)
}

// dotInt8 multiplies the even bytes and the odd bytes apart. Each is widened within its own 16 bits, which is
// cheaper than moving it to another lane.
func dotInt8(t asm.Target) {
	t.Function("dotInt8", "func(a, b []int8) int32")
	a := asm.SliceParam("a")
	b := asm.SliceParam("b")
	n := asm.LengthOf("a")
	evenSum, oddSum := t.Zero(), t.Zero()
	lowByte := t.Load(asm.Integer(0x00010001))
	widen := func(from Mem) (even, odd reg.VecVirtual) {
		even = t.Vector()
		odd = t.Load(from)
		VPMADDUBSW(odd, lowByte, even)
		VPSRAW(U8(8), odd, odd)
		return even, odd
	}
	addProducts := addPairProducts(t)
	for _, step := range []int{64, 32} {
		asm.WhileAtLeast(fmt.Sprint("bytes", step), n, step, func() {
			PREFETCHT0(b.Offset(2048))
			for offset := 0; offset < step; offset += 32 {
				aEven, aOdd := widen(a.Offset(offset))
				bEven, bOdd := widen(b.Offset(offset))
				addProducts(term{x: aEven, y: bEven, sum: evenSum}, term{x: aOdd, y: bOdd, sum: oddSum})
			}
			ADDQ(U32(step), a.Base)
			ADDQ(U32(step), b.Base)
		})
	}
	VPADDD(oddSum, evenSum, evenSum)
	t.ReturnSum(evenSum)
}

// dotInt8VNNI uses an instruction that needs one operand unsigned. So it adds 128 to each value
// of a, and in the end subtracts 128 times the sum of b.
func dotInt8VNNI() {
	t := asm.VNNI
	t.Function("dotInt8", "func(a, b []int8) int32")
	a := asm.SliceParam("a")
	b := asm.SliceParam("b")
	n := asm.LengthOf("a")
	shift := t.Load(asm.Integer(0x80808080))
	sums := [2]reg.VecVirtual{t.Zero(), t.Zero()}
	excess := [2]reg.VecVirtual{t.Zero(), t.Zero()}
	asm.WhileAtLeast("block", n, 128, func() {
		for i := range sums {
			PREFETCHT0(b.Offset(4096 + 64*i))
			x, y := t.Vector(), t.Load(b.Offset(64*i))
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
	t.ReturnSum(sums[0])
}
