package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:staticcheck // avo programs read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck
	"github.com/mmcloughlin/avo/reg"

	"example.com/akin/internal/simd/asm"
)

func init() { kernels["dot"] = asm.ForEachTarget(dot) }

func dot(t asm.Target) {
	t.Function("dot", "func(a, b []float32) float32")
	a := asm.SliceParam("a")
	b := asm.SliceParam("b")
	n := asm.LengthOf("a")
	// Four sums hide the latency of the multiply-add.
	sums := []reg.VecVirtual{t.Zero(), t.Zero(), t.Zero(), t.Zero()}
	pass := func(label string, sums []reg.VecVirtual) {
		asm.WhileAtLeast(label, n, len(sums)*t.Lanes, func() {
			for i, sum := range sums {
				VFMADD231PS(b.Offset(4*t.Lanes*i), t.Load(a.Offset(4*t.Lanes*i)), sum)
			}
			ADDQ(U32(4*t.Lanes*len(sums)), a.Base)
			ADDQ(U32(4*t.Lanes*len(sums)), b.Base)
		})
	}
	pass("four", sums)
	pass("one", sums[:1])
	for _, sum := range sums[1:] {
		VADDPS(sum, sums[0], sums[0])
	}
	Store(t.Reduce(sums[0], VADDPS), ReturnIndex(0))
	asm.Leave()
}
