package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"   //nolint:staticcheck // avo programs read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck
	"github.com/mmcloughlin/avo/reg"
)

func init() { kernels["exp"] = forEachTarget(exp) }

func exp(t target) {
	t.function("exp", "func(dst, src []float32)")
	dst, src := sliceParam("dst"), sliceParam("src")
	t.eachVector("loop", lengthOf("src"), func(at func(Mem) Mem) {
		// At these bounds the exponent is that of 0 and of +Inf. The order of the operands
		// lets a NaN through.
		x := t.vector()
		VMAXPS(at(src), t.load(constant(-88)), x)
		VMINPS(x, t.load(constant(89)), x)
		VMOVUPS(t.expInRange(x), at(dst))
	})
	leave()
}

// expInRange returns eˣ, for x from −88 to 89, as 2ⁿ·eʳ, where x = n·ln 2 + r and |r| ≤ ½ ln 2.
// It overwrites x.
func (t target) expInRange(x reg.VecVirtual) reg.VecVirtual {
	// Adding 1.5·2²³ rounds to an integer, and leaves n, with the exponent's bias, in the low bits.
	const rounder = 3<<22 + 127
	power, n := t.load(constant(rounder)), t.vector()
	VFMADD231PS(constant(math.Log2E), x, power)
	VSUBPS(constant(rounder), power, n)
	VPSLLD(U8(23), power, power)

	const ln2High = 355.0 / 512 // so short that its product with n is exact
	VFNMADD231PS(constant(ln2High), n, x)
	VFNMADD231PS(constant(math.Ln2-ln2High), n, x)

	y := t.polynomial(x, 1, 1, 1.0/2, 1.0/6, 1.0/24, 1.0/120, 1.0/720)
	VMULPS(power, y, y)
	return y
}

// polynomial returns c[0] + c[1]·x + c[2]·x² + … by Horner's rule.
func (t target) polynomial(x reg.VecVirtual, c ...float32) reg.VecVirtual {
	y := t.load(constant(c[len(c)-1]))
	for i := len(c) - 2; i >= 0; i-- {
		VFMADD213PS(constant(c[i]), x, y)
	}
	return y
}
