package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"   //nolint:staticcheck // avo programs read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck
	"github.com/mmcloughlin/avo/reg"

	"example.com/akin/internal/simd/asm"
)

func init() { kernels["pool"] = func() { poolPair(asm.AVX2) } }

const (
	// These are as in package simd.
	poolWords    = 128
	poolPointLen = 48

	// maskWords is the number of words whose bits fit one register.
	maskWords = 64
)

// poolPair first finds the words that matter, as bits. The loop over those then waits for no vector instruction, so the
// processor learns early that it has guessed the loop's end wrongly.
func poolPair(t asm.Target) {
	t.Function("poolPair", "func(sums, a, b *[48]float32, aShares, bShares *[128]float32, negligible float32)")
	pointer := func(name string) Mem { return Mem{Base: Load(Param(name), GP64())} }
	aShares, bShares := pointer("aShares"), pointer("bShares")

	negligible := t.BroadcastParam("negligible")
	var masks []reg.GPVirtual
	for first := 0; first < poolWords; first += maskWords {
		masks = append(masks, wordsAbove(t, negligible, aShares.Offset(4*first), bShares.Offset(4*first)))
	}

	loadPoint := func(from Mem) (point []reg.VecVirtual) {
		for d := 0; d < poolPointLen; d += t.Lanes {
			point = append(point, t.Load(from.Offset(4*d)))
		}
		return point
	}
	a, b := loadPoint(pointer("a")), loadPoint(pointer("b"))
	sums := pointer("sums")
	for n, mask := range masks {
		first := n * maskWords
		eachBit(fmt.Sprint("words", first), mask, func(word reg.GPVirtual) {
			aShare, bShare := t.Vector(), t.Vector()
			VBROADCASTSS(aShares.Offset(4*first).Idx(word, 4), aShare)
			VBROADCASTSS(bShares.Offset(4*first).Idx(word, 4), bShare)
			IMUL3Q(U32(4*poolPointLen), word, word)
			for i := range a {
				at := sums.Offset(4*(first*poolPointLen+i*t.Lanes)).Idx(word, 1)
				sum := t.Load(at)
				VFMADD231PS(a[i], aShare, sum)
				VFMADD231PS(b[i], bShare, sum)
				VMOVUPS(sum, at)
			}
		})
	}
	asm.Leave()
}

// wordsAbove returns a bit for each of maskWords words, which is set if either of its shares is above limit.
func wordsAbove(t asm.Target, limit reg.VecVirtual, aShares, bShares Mem) reg.GPVirtual {
	const greaterThan = 0x1e
	mask := GP64()
	XORQ(mask, mask)
	for word := 0; word < maskWords; word += t.Lanes {
		share := t.Load(aShares.Offset(4 * word))
		VMAXPS(bShares.Offset(4*word), share, share)
		VCMPPS(U8(greaterThan), limit, share, share)
		bits := GP64()
		VMOVMSKPS(share, bits.As32())
		SHLQ(U8(word), bits)
		ORQ(bits, mask)
	}
	return mask
}

// eachBit runs body with the position of each one bit of mask, and clears mask. The body may overwrite the position.
func eachBit(label string, mask reg.GPVirtual, body func(position reg.GPVirtual)) {
	TESTQ(mask, mask)
	JZ(LabelRef(label + "_done"))
	Label(label)
	position := GP64()
	// A processor without TZCNT reads it as BSF, which gives the same for a mask that is not 0.
	TZCNTQ(mask, position)
	body(position)
	less := GP64()
	LEAQ(Mem{Base: mask, Disp: -1}, less)
	ANDQ(less, mask)
	JNZ(LabelRef(label))
	Label(label + "_done")
}
