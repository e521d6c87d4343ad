package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"   //nolint:staticcheck // avo programs read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck
	"github.com/mmcloughlin/avo/reg"

	"example.com/akin/internal/simd/asm"
)

func init() {
	kernels["neural"] = asm.ForEachTarget(func(t asm.Target) {
		softmax(t)
		gelu(t)
		layerNorm(t)
	})
}

// softmax makes three passes: for each row's largest value, for the exponentials and their sum, and to
// divide. Between the passes it keeps one value for each row in the parameter "scratch".
func softmax(t asm.Target) {
	t.Function("softmax", "func(m []float32, mStride, cols int, scratch []float32)")
	cols := Load(Param("cols"), GP64())
	eachRow := func(label string, body func(row, kept Mem)) {
		m := rowsParam("m")
		scratch := asm.SliceParam("scratch")
		asm.WhileAtLeast(label+"_row", asm.LengthOf("scratch"), 1, func() {
			body(m.Mem, scratch)
			m.next()
			ADDQ(U8(4), scratch.Base)
		})
	}
	// eachGroup passes body as many of a row's vectors as the registers have room for, and the rest singly.
	eachGroup := func(label string, row Mem, body func(group []Mem)) {
		at := Mem{Base: GP64()}
		left := GP64()
		MOVQ(row.Base, at.Base)
		MOVQ(cols, left)
		for _, size := range []int{t.Lanes / 2, 1} {
			asm.WhileAtLeast(fmt.Sprint(label, size), left, size*t.Lanes, func() {
				group := make([]Mem, size)
				for i := range group {
					group[i] = at.Offset(4 * t.Lanes * i)
				}
				body(group)
				ADDQ(U32(4*t.Lanes*size), at.Base)
			})
		}
	}
	eachRow("largest", func(row, kept Mem) {
		largest := t.Load(asm.Float(-math.MaxFloat32))
		eachGroup("largest", row, func(group []Mem) {
			for _, at := range group {
				VMAXPS(at, largest, largest)
			}
		})
		VMOVSS(t.Reduce(largest, VMAXPS), kept)
	})
	eachRow("exp", func(row, kept Mem) {
		largest := t.Vector()
		sum := t.Zero()
		VBROADCASTSS(kept, largest)
		eachGroup("exp", row, func(group []Mem) {
			xs := make([]reg.VecVirtual, len(group))
			for i, at := range group {
				xs[i] = t.Load(at)
				VSUBPS(largest, xs[i], xs[i])
				VMAXPS(asm.Float(-50), xs[i], xs[i]) // subnormal weights would slow the product that follows
			}
			for i, x := range expInRange(t, xs...) {
				VADDPS(x, sum, sum)
				VMOVUPS(x, group[i])
			}
		})
		VMOVSS(t.Reduce(sum, VADDPS), kept)
	})
	eachRow("divide", func(row, kept Mem) {
		factor := t.Vector()
		one := XMM()
		VMOVSS(asm.Float(1), one)
		VDIVSS(kept, one, one)
		VBROADCASTSS(one, factor)
		eachGroup("divide", row, func(group []Mem) {
			for _, at := range group {
				x := t.Vector()
				VMULPS(at, factor, x)
				VMOVUPS(x, at)
			}
		})
	})
	asm.Leave()
}

// gelu computes max(x, 0) − ½|x|·erfc(|x|/√2), with erfc from Abramowitz and Stegun, 7.1.26.
func gelu(t asm.Target) {
	t.Function("gelu", "func(v []float32)")
	v := asm.SliceParam("v")
	zero := t.Zero()
	one := t.Load(asm.Float(1))
	t.EachVector("loop", asm.LengthOf("v"), func(at func(Mem) Mem) {
		x := t.Load(at(v))
		size := t.Vector()
		u := t.Load(asm.Float(0.3275911 / math.Sqrt2))
		square := t.Vector()
		VSUBPS(x, zero, size)
		VMAXPS(x, size, size)
		VMINPS(asm.Float(10), size, size) // beyond, the second term is below 10⁻²²

		VFMADD213PS(one, size, u)
		VDIVPS(u, one, u)
		halfCoefficients := []float32{0.254829592 / 2, -0.284496736 / 2, 1.421413741 / 2, -1.453152027 / 2, 1.061405429 / 2}
		tail := polynomial(t, []reg.VecVirtual{u}, halfCoefficients...)[0]
		VMULPS(size, u, u)
		VMULPS(u, tail, tail)

		VMULPS(asm.Float(-0.5), size, square)
		VMULPS(size, square, square)
		VMAXPS(x, zero, x)
		VFNMADD231PS(expInRange(t, square)[0], tail, x)
		VMOVUPS(x, at(v))
	})
	asm.Leave()
}

func layerNorm(t asm.Target) {
	t.Function("layerNorm", "func(dst, src, gain, bias []float32, perValue, epsilon float32)")
	dst := asm.SliceParam("dst")
	src := asm.SliceParam("src")
	gain := asm.SliceParam("gain")
	bias := asm.SliceParam("bias")
	n := asm.LengthOf("src")
	average := func(sum reg.VecVirtual) {
		VBROADCASTSS(t.Reduce(sum, VADDPS), sum)
		VMULPS(t.BroadcastParam("perValue"), sum, sum)
	}
	mean, scale := t.Zero(), t.Zero()
	centred := func(m Mem) reg.VecVirtual {
		x := t.Load(m)
		VSUBPS(mean, x, x)
		return x
	}

	t.EachVector("mean", n, func(at func(Mem) Mem) { VADDPS(at(src), mean, mean) })
	average(mean)

	t.EachVector("variance", n, func(at func(Mem) Mem) {
		x := centred(at(src))
		VFMADD231PS(x, x, scale)
	})
	average(scale)
	VADDPS(t.BroadcastParam("epsilon"), scale, scale)
	VSQRTPS(scale, scale)
	VDIVPS(scale, t.Load(asm.Float(1)), scale)

	t.EachVector("apply", n, func(at func(Mem) Mem) {
		x := centred(at(src))
		VMULPS(scale, x, x)
		VFMADD213PS(at(bias), t.Load(at(gain)), x)
		VMOVUPS(x, at(dst))
	})
	asm.Leave()
}
