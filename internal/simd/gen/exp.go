package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"   //nolint:staticcheck // avo programs read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck
	"github.com/mmcloughlin/avo/reg"

	"example.com/akin/internal/simd/asm"
)

func init() { kernels["exp"] = asm.ForEachTarget(exp) }

func exp(t asm.Target) {
	t.Function("exp", "func(dst, src []float32)")
	dst, src := asm.SliceParam("dst"), asm.SliceParam("src")
	t.EachVector("loop", asm.LengthOf("src"), func(at func(Mem) Mem) {
		// At these bounds the exponent is that of 0 and of +Inf. The order of the operands
		// lets a NaN through.
		x := t.Vector()
		VMAXPS(at(src), t.Load(asm.Float(-88)), x)
		VMINPS(x, t.Load(asm.Float(89)), x)
		VMOVUPS(expInRange(t, x)[0], at(dst))
	})
	asm.Leave()
}

// expInRange returns eˣ, for x from −88 to 89, as 2ⁿ·eʳ, where x = n·ln 2 + r and |r| ≤ ½ ln 2.
// It overwrites xs. Each step waits for the one before, so the steps of several vectors are interleaved.
func expInRange(t asm.Target, xs ...reg.VecVirtual) []reg.VecVirtual {
	// Adding 1.5·2²³ rounds to an integer, and leaves n, with the exponent's bias, in the low bits.
	const rounder = 3<<22 + 127
	const ln2High = 355.0 / 512 // so short that its product with n is exact
	powers := make([]reg.VecVirtual, len(xs))
	ns := make([]reg.VecVirtual, len(xs))
	for i, x := range xs {
		powers[i] = t.Load(asm.Float(rounder))
		VFMADD231PS(asm.Float(math.Log2E), x, powers[i])
	}
	for i, power := range powers {
		ns[i] = t.Vector()
		VSUBPS(asm.Float(rounder), power, ns[i])
		VPSLLD(U8(23), power, power)
	}
	for _, part := range []float32{ln2High, math.Ln2 - ln2High} {
		ln2 := t.Load(asm.Float(part))
		for i, x := range xs {
			VFNMADD231PS(ln2, ns[i], x)
		}
	}
	ys := polynomial(t, xs, 1, 1, 1.0/2, 1.0/6, 1.0/24, 1.0/120, 1.0/720)
	for i, y := range ys {
		VMULPS(powers[i], y, y)
	}
	return ys
}

// polynomial returns c[0] + c[1]·x + c[2]·x² + … for each x, by Horner's rule.
func polynomial(t asm.Target, xs []reg.VecVirtual, c ...float32) (ys []reg.VecVirtual) {
	for range xs {
		ys = append(ys, t.Load(asm.Float(c[len(c)-1])))
	}
	for k := len(c) - 2; k >= 0; k-- {
		coefficient := t.Load(asm.Float(c[k]))
		for i, x := range xs {
			VFMADD213PS(coefficient, x, ys[i])
		}
	}
	return ys
}
