package main

import (
	. "github.com/mmcloughlin/avo/build" //nolint:staticcheck // avo programs read as assembly

	"example.com/akin/internal/simd/asm"
)

func init() {
	kernels["block"] = func() {
		t := asm.AVX2
		t.Function("blockDistance", "func(a, b *[32]byte) uint32")
		a, b := loadBytes(t, "a", 32), loadBytes(t, "b", 32)
		VPSADBW(a[0], b[0], b[0])
		t.ReturnSum(b[0])
	}
}
