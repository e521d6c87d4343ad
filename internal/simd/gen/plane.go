package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"   //nolint:staticcheck // avo programs read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck
	"github.com/mmcloughlin/avo/reg"

	"example.com/akin/internal/simd/asm"
)

func init() {
	kernels["plane"] = func() {
		asm.ForEachTarget(gradients)()
		sample(asm.AVX2)
	}
}

// gradients computes all eight directions without a branch. Each share is the positive part of
// a value that is positive only where the gradient lies next to that direction.
func gradients(t asm.Target) {
	t.Function("gradients", "func(dst []float32, dstStride int, above, row, below []float32)")
	dst := rowsParam("dst")
	above := asm.SliceParam("above")
	row := asm.SliceParam("row")
	below := asm.SliceParam("below")
	zero := t.Zero()
	apply := func(op func(...Op), a Op, b reg.VecVirtual) reg.VecVirtual {
		v := t.Vector()
		op(a, b, v)
		return v
	}
	t.EachVector("loop", asm.LengthOf("above"), func(at func(Mem) Mem) {
		right := apply(VMULPS, asm.Float(0.5), apply(VSUBPS, at(row), t.Load(at(row.Offset(8)))))
		down := apply(VMULPS, asm.Float(0.5), apply(VSUBPS, at(above), t.Load(at(below))))
		// These are the gradient's components to the right, down, left and up, and then its sizes on the two axes.
		along := []reg.VecVirtual{right, down, apply(VSUBPS, right, zero), apply(VSUBPS, down, zero)}
		sizes := []reg.VecVirtual{apply(VMAXPS, along[0], along[2]), apply(VMAXPS, along[1], along[3])}
		out := cursor{Mem: Mem{Base: GP64()}, stride: dst.stride}
		LEAQ(at(dst.Mem), out.Base)
		for i, v := range along {
			axis := apply(VSUBPS, sizes[(i+1)%2], v)
			diagonal := apply(VMULPS, asm.Float(math.Sqrt2), apply(VMINPS, along[(i+1)%4], v))
			for _, share := range []reg.VecVirtual{axis, diagonal} {
				VMOVUPS(apply(VMAXPS, zero, share), out.Mem)
				out.next()
			}
		}
	})
	asm.Leave()
}

func sample(t asm.Target) {
	t.Function("sample", "func(dst, src []float32, stride int32, x, y, dx, dy, right, bottom float32)")
	ordinals := GLOBL("ordinals", RODATA|NOPTR)
	for i := range t.Lanes {
		DATA(4*i, U32(math.Float32bits(float32(i))))
	}
	dst := asm.SliceParam("dst")
	above := asm.SliceParam("src")
	below := Mem{Base: GP64()}
	MOVLQSX(asm.ParamAddress("stride"), below.Base)
	LEAQ(above.Idx(below.Base, 4), below.Base)
	steps := t.Load(ordinals)
	stride := t.BroadcastParam("stride")
	zero := t.Zero()
	// place returns a coordinate's whole part and its fraction. Even a NaN stays inside.
	place := func(start, step, end string) (whole, fraction reg.VecVirtual) {
		whole = t.Vector()
		fraction = t.BroadcastParam(start)
		VFMADD231PS(t.BroadcastParam(step), steps, fraction)
		VMAXPS(zero, fraction, fraction)
		VMINPS(t.BroadcastParam(end), fraction, fraction)
		VCVTTPS2DQ(fraction, whole)
		floor := t.Vector()
		VCVTDQ2PS(whole, floor)
		VSUBPS(floor, fraction, fraction)
		return whole, fraction
	}
	blend := func(from, to, share reg.VecVirtual) reg.VecVirtual {
		VSUBPS(from, to, to)
		VFMADD231PS(to, share, from)
		return from
	}
	t.EachVector("loop", asm.LengthOf("dst"), func(at func(Mem) Mem) {
		column, fx := place("x", "dx", "right")
		index, fy := place("y", "dy", "bottom")
		VPMULLD(stride, index, index)
		VPADDD(column, index, index)
		// The indices go through dst to reach the general registers. The result overwrites them.
		VMOVUPS(index, at(dst))
		var offsets [8]reg.Register
		for lane := range offsets {
			offsets[lane] = GP64()
			MOVLQSX(at(dst.Offset(4*lane)), offsets[lane])
		}
		var rows [2]reg.VecVirtual
		for r, row := range []Mem{above, below} {
			// A shuffle takes two lanes from each operand, in each half.
			first := loadPairs(func(n int) Mem { return row.Idx(offsets[n+(n&2)], 4) })    // lanes 0, 1, 4 and 5
			second := loadPairs(func(n int) Mem { return row.Idx(offsets[2+n+(n&2)], 4) }) // lanes 2, 3, 6 and 7
			left, right := t.Vector(), t.Vector()
			VSHUFPS(U8(0b10_00_10_00), second, first, left)
			VSHUFPS(U8(0b11_01_11_01), second, first, right)
			rows[r] = blend(left, right, fx)
		}
		VMOVUPS(blend(rows[0], rows[1], fy), at(dst))
		VADDPS(asm.Float(float32(t.Lanes)), steps, steps)
	})
	asm.Leave()
}
