package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:staticcheck // avo programs read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck
	"github.com/mmcloughlin/avo/reg"
)

func init() { kernels["dot"] = forEachTarget(dot) }

func dot(t target) {
	t.function("dot", "func(a, b []float32) float32")
	a := sliceParam("a")
	b := sliceParam("b")
	n := lengthOf("a")
	// Four sums hide the latency of the multiply-add.
	sums := []reg.VecVirtual{t.zero(), t.zero(), t.zero(), t.zero()}
	pass := func(label string, sums []reg.VecVirtual) {
		whileAtLeast(label, n, len(sums)*t.lanes, func() {
			for i, sum := range sums {
				VFMADD231PS(b.Offset(4*t.lanes*i), t.load(a.Offset(4*t.lanes*i)), sum)
			}
			ADDQ(U32(4*t.lanes*len(sums)), a.Base)
			ADDQ(U32(4*t.lanes*len(sums)), b.Base)
		})
	}
	pass("four", sums)
	pass("one", sums[:1])
	for _, sum := range sums[1:] {
		VADDPS(sum, sums[0], sums[0])
	}
	Store(t.reduce(sums[0], VADDPS), ReturnIndex(0))
	leave()
}
