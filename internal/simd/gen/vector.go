package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:staticcheck // avo programs read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck
)

func init() {
	kernels["vector"] = forEachTarget(func(t target) {
		scale(t)
		signedRoot(t)
	})
}

func scale(t target) {
	t.function("scale", "func(dst, src []float32, factor float32)")
	dst := sliceParam("dst")
	src := sliceParam("src")
	factor := t.broadcastParam("factor")
	t.eachVector("loop", lengthOf("src"), func(at func(Mem) Mem) {
		v := t.vector()
		VMULPS(at(src), factor, v)
		VMOVUPS(v, at(dst))
	})
	leave()
}

func signedRoot(t target) {
	t.function("signedRoot", "func(v []float32)")
	v := sliceParam("v")
	zero := t.zero()
	t.eachVector("loop", lengthOf("v"), func(at func(Mem) Mem) {
		x := t.load(at(v))
		size := t.vector()
		VSUBPS(x, zero, size)
		VMAXPS(x, size, size)
		VADDPS(constant(1e-12), size, size)
		VSQRTPS(size, size)
		VDIVPS(size, x, x)
		VMOVUPS(x, at(v))
	})
	leave()
}
