package main

import . "github.com/mmcloughlin/avo/build" //nolint:staticcheck // avo programs read as assembly

func init() {
	kernels["block"] = func() {
		t := targetAVX2
		t.function("blockDistance", "func(a, b *[32]byte) uint32")
		a, b := t.loadBytes("a", 32), t.loadBytes("b", 32)
		VPSADBW(a[0], b[0], b[0])
		t.returnSum(b[0])
	}
}
