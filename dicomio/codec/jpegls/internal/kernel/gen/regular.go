package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:staticcheck // avo programs read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck
	"github.com/mmcloughlin/avo/reg"

	"example.com/akin/internal/simd/asm"
)

// regular decodes a JPEG-LS sample in regular mode (T.87 A.3 to A.6), or jumps to the label "run".
// Its branches are for rare cases only, so that noise in the image does not make the processor mispredict them.
func (l *spanLoop) regular() {
	// Positive becomes all ones for a context whose sign is +1, and otherwise 0.
	context := GP64()
	positive := GP64()
	q3 := GP64()
	c := recordAt(context, "contexts")
	MOVLQSX(l.m("table").Idx(l.x, 4), positive)
	LEAQ(sumOf(l.state, positive, 0), q3)
	MOVWQSX(l.m("nearest").Idx(l.x, 2), context)
	ADDQ(l.state, context)
	MOVBLZX(sumOf(q3, l.ra, l.m("regions").Disp+3*regionsSide/2), q3.As32())
	shift := GP64()
	lean := GP64()
	correction := GP64()
	MOVBLZX(c("shift").Idx(q3, 1), shift.As32())
	MOVBQSX(c("c").Idx(q3, 1), correction)
	if !l.near {
		MOVL(c("lean").Idx(q3, 1), lean.As32())
	}
	ADDQ(q3, context)
	CMPQ(context, l.state)
	JEQ(LabelRef("run"))
	ADDQ(l.ra, positive)
	SARQ(U8(63), positive)

	l.predict(correction, positive)
	half, negative := l.regularCode(shift, lean)

	// The error is half XOR negative. For a positive context, (x XOR positive) − positive is −x.
	a := GP64()
	MOVL(c("a"), a.As32())
	ADDL(half.As32(), a.As32())
	SUBL(negative.As32(), a.As32())
	ADDQ(positive, l.ra)
	if l.near {
		// NOT(half)·step is NOT(half·step + 2·NEAR), so the product need not wait for the sign.
		more := asm.CopyOf(l.m("twiceNear"))
		ANDQ(negative, more)
		IMULQ(l.m("step"), half)
		ADDQ(more, half)
		XORQ(negative, positive)
		XORQ(half, positive)
	} else {
		XORQ(half, positive)
		XORQ(negative, positive)
	}
	SUBQ(positive, l.ra)
	l.reconstruct("wrap")

	CMPQ(half, l.m("errorReach"))
	CMOVQGT(l.m("errorReach"), half)
	XORQ(negative, half)
	l.update(c, a, half)
}

// predict replaces ra by the corrected prediction (T.87 A.4). The edge-detecting predictor is Ra + Rb
// less the median of Ra, Rb and Rc.
func (l *spanLoop) predict(correction, positive reg.GPVirtual) {
	low := l.m("low").Idx(l.x, 2)
	high := l.m("high").Idx(l.x, 2)
	median := asm.CopyOf(l.ra)
	CMPW(l.ra.As16(), low)
	CMOVWCS(low, median.As16())
	CMPW(l.ra.As16(), high)
	CMOVWHI(high, median.As16())
	ADDW(l.m("rb").Idx(l.x, 2), l.ra.As16())
	SUBW(median.As16(), l.ra.As16())
	ADDQ(positive, l.ra)
	XORQ(positive, correction)
	SUBQ(correction, l.ra)
	CMPQ(l.ra, l.m("maxVal"))
	l.detour(JHI, "clamp", l.clamp)
}

// regularCode reads a mapped error (T.87 A.5). It returns half of it, and all ones if the error is negative.
//
// The zeros and the next 31 bits are joined before the order is known, so that the order has only to shift them.
// The lowest bit of a value of order 0 is then bit 31, which lean inverts; a higher order shifts that bit out.
func (l *spanLoop) regularCode(shift, lean reg.GPVirtual) (half, negative reg.GPVirtual) {
	half, negative = GP64(), GP64()
	zeros := GP64()
	joined := negative
	LZCNTQ(l.ahead, zeros)
	CMPQ(zeros, l.m("usualZeros"))
	JCC(LabelRef("unusual"))
	l.peek(joined, zeros)
	SHRQ(U8(33), joined)
	RORXQ(U8(33), zeros, half)
	ORQ(half, joined)
	SHRXQ(shift, joined, half)
	CMPQ(half, l.m("usualHalf"))
	JCC(LabelRef("unusual"))
	NEGQ(shift)
	if !l.near {
		XORQ(lean, joined)
	}
	SHLXQ(shift, joined, joined)
	LEAQ(sumOf(joined, joined, 0), l.ahead)
	SARQ(U8(63), negative)
	LEAQ(sumOf(l.pos, zeros, 33), l.pos)
	ADDQ(shift, l.pos)
	Label("unusual_done")

	l.later("unusual", func() {
		k := shift
		NEGQ(k)
		ADDQ(U8(32), k)
		if !l.near {
			SHLXL(k.As32(), lean.As32(), lean.As32())
		}
		l.golomb("escape", half, k, l.m("escape"))
		RORXQ(U8(1), half, negative)
		if !l.near {
			SHLQ(U8(32), lean)
			XORQ(lean, negative)
		}
		SARQ(U8(63), negative)
		SHRQ(U8(1), half)
		l.peek(l.ahead, nil)
	})
	return half, negative
}

// update stores a context's new A, and the rest by the table of biases (T.87 A.6).
// The caller has limited errval to ±errorReach.
func (l *spanLoop) update(c record, a, errval reg.GPVirtual) {
	bias, nextN := GP64(), GP64()
	MOVL(c("bias"), bias.As32())
	MOVBLZX(c("bias").Offset(3), nextN.As32())
	SHRXL(bias.As32(), a.As32(), a.As32())
	MOVL(a.As32(), c("a"))
	l.order(a, l.m("reciprocals").Idx(nextN, 8))
	MOVB(a.As8(), c("shift"))

	MOVWLZX(c("bias").Offset(1), bias.As32())
	ADDQ(errval, bias)
	MOVL(l.m("biases").Idx(bias, 4), bias.As32())
	MOVL(bias.As32(), c("bias"))
	if !l.near {
		lean := GP32()
		RORXL(U8(8), bias.As32(), lean)
		ANDL(U32(1<<31), lean)
		MOVL(lean, c("lean"))
	}
	old := GP64()
	MOVBLZX(c("c"), old.As32())
	SARL(U8(30), bias.As32())
	ADDB(old.As8(), bias.As8())
	CMOVLOS(old.As32(), bias.As32())
	MOVB(bias.As8(), c("c"))
}
