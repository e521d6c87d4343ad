package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:staticcheck // avo programs read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck

	"example.com/akin/internal/simd/asm"
)

func init() {
	kernels["vector"] = asm.ForEachTarget(func(t asm.Target) {
		scale(t)
		signedRoot(t)
	})
}

func scale(t asm.Target) {
	t.Function("scale", "func(dst, src []float32, factor float32)")
	dst := asm.SliceParam("dst")
	src := asm.SliceParam("src")
	factor := t.BroadcastParam("factor")
	t.EachVector("loop", asm.LengthOf("src"), func(at func(Mem) Mem) {
		v := t.Vector()
		VMULPS(at(src), factor, v)
		VMOVUPS(v, at(dst))
	})
	asm.Leave()
}

func signedRoot(t asm.Target) {
	t.Function("signedRoot", "func(v []float32)")
	v := asm.SliceParam("v")
	zero := t.Zero()
	t.EachVector("loop", asm.LengthOf("v"), func(at func(Mem) Mem) {
		x := t.Load(at(v))
		size := t.Vector()
		VSUBPS(x, zero, size)
		VMAXPS(x, size, size)
		VADDPS(asm.Float(1e-12), size, size)
		VSQRTPS(size, size)
		VDIVPS(size, x, x)
		VMOVUPS(x, at(v))
	})
	asm.Leave()
}
