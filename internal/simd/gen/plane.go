package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"   //nolint:staticcheck // avo programs read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	kernels["plane"] = func() {
		forEachTarget(gradients)()
		sample(targetAVX2)
	}
}

func gradients(t target) {
	t.function("gradients", "func(dst []float32, dstStride int, above, row, below []float32)")
	dst := rowsParam("dst")
	above := sliceParam("above")
	row := sliceParam("row")
	below := sliceParam("below")
	zero := t.zero()
	apply := func(op func(...Op), a Op, b reg.VecVirtual) reg.VecVirtual {
		v := t.vector()
		op(a, b, v)
		return v
	}
	t.eachVector("loop", lengthOf("above"), func(at func(Mem) Mem) {
		right := apply(VMULPS, constant(0.5), apply(VSUBPS, at(row), t.load(at(row.Offset(8)))))
		down := apply(VMULPS, constant(0.5), apply(VSUBPS, at(above), t.load(at(below))))
		along := []reg.VecVirtual{right, down, apply(VSUBPS, right, zero), apply(VSUBPS, down, zero)}
		sizes := []reg.VecVirtual{apply(VMAXPS, along[0], along[2]), apply(VMAXPS, along[1], along[3])}
		out := cursor{Mem: Mem{Base: GP64()}, stride: dst.stride}
		LEAQ(at(dst.Mem), out.Base)
		for i, v := range along {
			axis := apply(VSUBPS, sizes[(i+1)%2], v)
			diagonal := apply(VMULPS, constant(math.Sqrt2), apply(VMINPS, along[(i+1)%4], v))
			for _, share := range []reg.VecVirtual{axis, diagonal} {
				VMOVUPS(apply(VMAXPS, zero, share), out.Mem)
				out.next()
			}
		}
	})
	leave()
}

func sample(t target) {
	t.function("sample", "func(dst, src []float32, stride int32, x, y, dx, dy, right, bottom float32)")
	ordinals := GLOBL("ordinals", RODATA|NOPTR)
	for i := range t.lanes {
		DATA(4*i, U32(math.Float32bits(float32(i))))
	}
	dst := sliceParam("dst")
	above := sliceParam("src")
	below := Mem{Base: GP64()}
	MOVLQSX(paramAddress("stride"), below.Base)
	LEAQ(above.Idx(below.Base, 4), below.Base)
	steps := t.load(ordinals)
	stride := t.broadcastParam("stride")
	zero := t.zero()
	// place returns a coordinate's whole part and its fraction. Even a NaN stays inside.
	place := func(start, step, end string) (whole, fraction reg.VecVirtual) {
		whole = t.vector()
		fraction = t.broadcastParam(start)
		VFMADD231PS(t.broadcastParam(step), steps, fraction)
		VMAXPS(zero, fraction, fraction)
		VMINPS(t.broadcastParam(end), fraction, fraction)
		VCVTTPS2DQ(fraction, whole)
		floor := t.vector()
		VCVTDQ2PS(whole, floor)
		VSUBPS(floor, fraction, fraction)
		return whole, fraction
	}
	blend := func(from, to, share reg.VecVirtual) reg.VecVirtual {
		VSUBPS(from, to, to)
		VFMADD231PS(to, share, from)
		return from
	}
	t.eachVector("loop", lengthOf("dst"), func(at func(Mem) Mem) {
		column, fx := place("x", "dx", "right")
		index, fy := place("y", "dy", "bottom")
		VPMULLD(stride, index, index)
		VPADDD(column, index, index)
		VMOVUPS(index, at(dst))
		var offsets [8]reg.Register
		for lane := range offsets {
			offsets[lane] = GP64()
			MOVLQSX(at(dst.Offset(4*lane)), offsets[lane])
		}
		var rows [2]reg.VecVirtual
		for r, row := range []Mem{above, below} {
			// A shuffle takes two lanes from each operand, in each half.
			first := loadPairs(func(n int) Mem { return row.Idx(offsets[n+n&2], 4) })
			second := loadPairs(func(n int) Mem { return row.Idx(offsets[2+n+n&2], 4) })
			left, right := t.vector(), t.vector()
			VSHUFPS(U8(0b10_00_10_00), second, first, left)
			VSHUFPS(U8(0b11_01_11_01), second, first, right)
			rows[r] = blend(left, right, fx)
		}
		VMOVUPS(blend(rows[0], rows[1], fy), at(dst))
		VADDPS(constant(float32(t.lanes)), steps, steps)
	})
	leave()
}
