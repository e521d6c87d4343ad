package main

import (
	"fmt"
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
		m := rowsParam("m")
		room := sliceParam("room")
		whileAtLeast(label+"_row", lengthOf("room"), 1, func() {
			body(m.Mem, room)
			m.next()
			ADDQ(U8(4), room.Base)
		})
	}
	// eachGroup passes body as many of a row's vectors as the registers have room for, and the rest singly.
	eachGroup := func(label string, row Mem, body func(group []Mem)) {
		at := Mem{Base: GP64()}
		left := GP64()
		MOVQ(row.Base, at.Base)
		MOVQ(cols, left)
		for _, size := range []int{t.lanes / 2, 1} {
			whileAtLeast(fmt.Sprint(label, size), left, size*t.lanes, func() {
				group := make([]Mem, size)
				for i := range group {
					group[i] = at.Offset(4 * t.lanes * i)
				}
				body(group)
				ADDQ(U32(4*t.lanes*size), at.Base)
			})
		}
	}
	eachRow("largest", func(row, kept Mem) {
		largest := t.load(constant(-math.MaxFloat32))
		eachGroup("largest", row, func(group []Mem) {
			for _, at := range group {
				VMAXPS(at, largest, largest)
			}
		})
		VMOVSS(t.reduce(largest, VMAXPS), kept)
	})
	eachRow("exp", func(row, kept Mem) {
		largest := t.vector()
		sum := t.zero()
		VBROADCASTSS(kept, largest)
		eachGroup("exp", row, func(group []Mem) {
			xs := make([]reg.VecVirtual, len(group))
			for i, at := range group {
				xs[i] = t.load(at)
				VSUBPS(largest, xs[i], xs[i])
				VMAXPS(constant(-50), xs[i], xs[i]) // subnormal weights would slow the product that follows
			}
			for i, x := range t.expInRange(xs...) {
				VADDPS(x, sum, sum)
				VMOVUPS(x, group[i])
			}
		})
		VMOVSS(t.reduce(sum, VADDPS), kept)
	})
	eachRow("divide", func(row, kept Mem) {
		factor := t.vector()
		one := XMM()
		VMOVSS(constant(1), one)
		VDIVSS(kept, one, one)
		VBROADCASTSS(one, factor)
		eachGroup("divide", row, func(group []Mem) {
			for _, at := range group {
				x := t.vector()
				VMULPS(at, factor, x)
				VMOVUPS(x, at)
			}
		})
	})
	leave()
}

// gelu computes max(x, 0) − ½|x|·erfc(|x|/√2), with erfc from Abramowitz and Stegun, 7.1.26.
func gelu(t target) {
	t.function("gelu", "func(v []float32)")
	v := sliceParam("v")
	zero := t.zero()
	one := t.load(constant(1))
	t.eachVector("loop", lengthOf("v"), func(at func(Mem) Mem) {
		x := t.load(at(v))
		size := t.vector()
		u := t.load(constant(0.3275911 / math.Sqrt2))
		square := t.vector()
		VSUBPS(x, zero, size)
		VMAXPS(x, size, size)
		VMINPS(constant(10), size, size) // beyond, the second term is below 10⁻²²

		VFMADD213PS(one, size, u)
		VDIVPS(u, one, u)
		tail := t.polynomial([]reg.VecVirtual{u}, 0.254829592/2, -0.284496736/2, 1.421413741/2, -1.453152027/2, 1.061405429/2)[0]
		VMULPS(size, u, u)
		VMULPS(u, tail, tail)

		VMULPS(constant(-0.5), size, square)
		VMULPS(size, square, square)
		VMAXPS(x, zero, x)
		VFNMADD231PS(t.expInRange(square)[0], tail, x)
		VMOVUPS(x, at(v))
	})
	leave()
}

func layerNorm(t target) {
	t.function("layerNorm", "func(dst, src, gain, bias []float32, perValue, epsilon float32)")
	dst := sliceParam("dst")
	src := sliceParam("src")
	gain := sliceParam("gain")
	bias := sliceParam("bias")
	n := lengthOf("src")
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
