package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"   //nolint:staticcheck // avo programs read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	kernels["neural"] = forEachTarget(func(t target) {
		softmax(t)
		gelu(t)
		layerNorm(t)
	})
}

// softmax makes three passes, and keeps a value for each row in room between them.
func softmax(t target) {
	t.function("softmax", "func(m []float32, mStride, cols int, room []float32)")
	cols := Load(Param("cols"), GP64())
	eachRow := func(label string, body func(row, kept Mem)) {
		m, room := rowsParam("m"), sliceParam("room")
		whileAtLeast(label+"_row", lengthOf("room"), 1, func() {
			body(m.Mem, room)
			m.next()
			ADDQ(U8(4), room.Base)
		})
	}
	eachRow("largest", func(row, kept Mem) {
		largest := t.load(constant(-math.MaxFloat32))
		t.eachVector("largest", cols, func(at func(Mem) Mem) { VMAXPS(at(row), largest, largest) })
		VMOVSS(t.reduce(largest, VMAXPS), kept)
	})
	eachRow("exp", func(row, kept Mem) {
		largest, sum := t.vector(), t.zero()
		VBROADCASTSS(kept, largest)
		t.eachVector("exp", cols, func(at func(Mem) Mem) {
			x := t.load(at(row))
			VSUBPS(largest, x, x)
			VMAXPS(constant(-50), x, x) // subnormal weights would slow the product that follows
			x = t.expInRange(x)
			VADDPS(x, sum, sum)
			VMOVUPS(x, at(row))
		})
		VMOVSS(t.reduce(sum, VADDPS), kept)
	})
	eachRow("divide", func(row, kept Mem) {
		factor, one := t.vector(), XMM()
		VMOVSS(constant(1), one)
		VDIVSS(kept, one, one)
		VBROADCASTSS(one, factor)
		t.eachVector("divide", cols, func(at func(Mem) Mem) {
			x := t.vector()
			VMULPS(at(row), factor, x)
			VMOVUPS(x, at(row))
		})
	})
	leave()
}

// gelu computes max(x, 0) − ½|x|·erfc(|x|/√2), with erfc from Abramowitz and Stegun, 7.1.26.
func gelu(t target) {
	t.function("gelu", "func(v []float32)")
	v, zero, one := sliceParam("v"), t.zero(), t.load(constant(1))
	t.eachVector("loop", lengthOf("v"), func(at func(Mem) Mem) {
		x, size, u, square := t.load(at(v)), t.vector(), t.load(constant(0.3275911/math.Sqrt2)), t.vector()
		VSUBPS(x, zero, size)
		VMAXPS(x, size, size)
		VMINPS(constant(10), size, size) // beyond, the second term is below 10⁻²²

		VFMADD213PS(one, size, u)
		VDIVPS(u, one, u)
		tail := t.polynomial(u, 0.254829592/2, -0.284496736/2, 1.421413741/2, -1.453152027/2, 1.061405429/2)
		VMULPS(size, u, u)
		VMULPS(u, tail, tail)

		VMULPS(constant(-0.5), size, square)
		VMULPS(size, square, square)
		VMAXPS(x, zero, x)
		VFNMADD231PS(t.expInRange(square), tail, x)
		VMOVUPS(x, at(v))
	})
	leave()
}

func layerNorm(t target) {
	t.function("layerNorm", "func(dst, src, gain, bias []float32, perValue, epsilon float32)")
	dst, src, gain, bias, n := sliceParam("dst"), sliceParam("src"), sliceParam("gain"), sliceParam("bias"), lengthOf("src")
	average := func(sum reg.VecVirtual) {
		VBROADCASTSS(t.reduce(sum, VADDPS), sum)
		VMULPS(t.broadcastParam("perValue"), sum, sum)
	}
	mean, scale := t.zero(), t.zero()
	centred := func(m Mem) reg.VecVirtual {
		x := t.load(m)
		VSUBPS(mean, x, x)
		return x
	}

	t.eachVector("mean", n, func(at func(Mem) Mem) { VADDPS(at(src), mean, mean) })
	average(mean)

	t.eachVector("variance", n, func(at func(Mem) Mem) {
		x := centred(at(src))
		VFMADD231PS(x, x, scale)
	})
	average(scale)
	VADDPS(t.broadcastParam("epsilon"), scale, scale)
	VSQRTPS(scale, scale)
	VDIVPS(scale, t.load(constant(1)), scale)

	t.eachVector("apply", n, func(at func(Mem) Mem) {
		x := centred(at(src))
		VMULPS(scale, x, x)
		VFMADD213PS(at(bias), t.load(at(gain)), x)
		VMOVUPS(x, at(dst))
	})
	leave()
}
