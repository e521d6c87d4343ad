package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:staticcheck // avo programs read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck
	"github.com/mmcloughlin/avo/reg"

	"example.com/akin/internal/simd/asm"
)

// A spanLoop holds the registers that live through a span.
type spanLoop struct {
	m     record        // the fields of the Decoder
	state reg.GPVirtual // the address of the Decoder
	line  Mem
	code  Mem
	x     reg.GPVirtual // the position in the span
	ra    reg.GPVirtual // Ra, the sample to the left, which becomes the prediction and then the new sample
	pos   reg.GPVirtual // the position in the code, in bits
	ahead reg.GPVirtual // some of the bits from pos on, then zeros
	near  bool          // whether the scan is near-lossless

	// Each of these writes code for a rare case. That code follows the loop, so that the loop stays short.
	rare []func()
}

// decode decodes a span that has been prepared. Its positions count from the start of the span.
func decode(name string, near bool) {
	Implement(name)
	Attributes(NOSPLIT)
	l := &spanLoop{state: GP64(), x: GP64(), ra: GP64(), pos: GP64(), ahead: GP64(), near: near}
	l.m = recordAt(Load(Param("m"), l.state))
	l.line = Mem{Base: Load(Param("line"), GP64())}
	l.code = Mem{Base: Load(Param("code"), GP64())}
	Load(Param("from"), l.pos)
	XORQ(l.x, l.x)
	MOVWLZX(l.line.Offset(-2), l.ra.As32())
	l.peek(l.ahead, nil)

	Label("sample")
	l.regular()
	l.advance()
	Label("done")
	l.finish(1)

	Label("run")
	l.run()
	l.peek(l.ahead, nil)
	l.advance()
	JMP(LabelRef("done"))

	for i := 0; i < len(l.rare); i++ { // a detour may add one of its own
		l.rare[i]()
	}
	Label("invalid")
	l.finish(0)
}

// advance moves to the next sample, and jumps back to the top of the loop unless the span is finished.
func (l *spanLoop) advance() {
	INCQ(l.x)
	CMPQ(l.x, asm.Address(Param("span")))
	JLT(LabelRef("sample"))
}

// finish returns from the function, with ok as 1 for success or 0 for an invalid code.
func (l *spanLoop) finish(ok U8) {
	Store(l.x, Return("done"))
	Store(l.pos, Return("pos"))
	MOVB(ok, asm.Address(Return("ok")))
	asm.Leave()
}

// detour writes a conditional jump to body, which stands after the loop and comes back here.
func (l *spanLoop) detour(jump func(Op), label string, body func()) {
	jump(LabelRef(label))
	Label(label + "_done")
	l.later(label, body)
}

// later writes body after the loop. It goes on at the label with "_done" added.
func (l *spanLoop) later(label string, body func()) {
	l.rare = append(l.rare, func() {
		Label(label)
		body()
		JMP(LabelRef(label + "_done"))
	})
}

// sumOf returns the address a + b + constant. With LEAQ, it adds the three in one instruction.
func sumOf(a, b reg.Register, constant int) Mem {
	return Mem{Base: a, Index: b, Scale: 1, Disp: constant}
}

// peek loads the bits from pos on. If zeros is not nil, it first skips that many bits and one more.
// The offset is cut to 16 bits, so no position leads outside the code.
func (l *spanLoop) peek(into reg.GPVirtual, zeros reg.Register) {
	shift := asm.CopyOf(l.pos)
	RORXQ(U8(3), l.pos, into)
	MOVWLZX(into.As16(), into.As32())
	MOVBEQQ(l.code.Idx(into, 1), into)
	ANDL(U8(7), shift.As32())
	if zeros != nil {
		LEAQ(sumOf(shift, zeros, 1), shift)
	}
	SHLXQ(shift, into, into)
}

// take reads a number of n bits, up to 31. It overwrites the register n.
func (l *spanLoop) take(into, n reg.GPVirtual) {
	l.peek(into, nil)
	ADDQ(n, l.pos)
	SHRQ(U8(1), into)
	NOTQ(n)
	SHRXQ(n, into, into)
}

// golomb reads any Golomb code of order k into mapped (T.87 A.5.3). It overwrites the register k.
// Escape is the number of leading zeros that marks an escape code.
func (l *spanLoop) golomb(label string, mapped, k reg.GPVirtual, escape Op) {
	high := GP64()
	l.peek(high, nil)
	LZCNTQ(high, high)
	LEAQ(sumOf(l.pos, high, 1), l.pos)
	CMPQ(high, escape)
	JHI(LabelRef("invalid"))
	SHLXQ(k, high, high)
	l.detour(JEQ, label, func() {
		MOVQ(l.m("qbpp"), k)
		MOVL(U32(1), high.As32())
	})
	l.take(mapped, k)
	ADDQ(high, mapped)
	CMPQ(mapped, l.m("maxMapped"))
	JHI(LabelRef("invalid"))
}

// order turns A into 32 less the Golomb order, which is the bit length of the largest whole number below A/N.
func (l *spanLoop) order(a reg.GPVirtual, reciprocal Mem) {
	IMULQ(reciprocal, a)
	ORQ(l.m("bit31"), a)
	LZCNTQ(a, a)
}

// clamp holds ra between 0 and MAXVAL.
func (l *spanLoop) clamp() {
	CMPQ(l.ra, l.m("maxVal"))
	CMOVQGT(l.m("maxVal"), l.ra)
	TESTQ(l.ra, l.ra)
	CMOVQLT(l.m("zero"), l.ra)
}

// reconstruct stores ra, a prediction plus its error, modulo the range (T.87 F.1).
func (l *spanLoop) reconstruct(label string) {
	CMPQ(l.ra, l.m("maxVal"))
	l.detour(JHI, label, func() {
		wrapped, edge := asm.CopyOf(l.ra), asm.CopyOf(l.ra)
		ADDQ(l.m("modulus"), wrapped)
		ADDQ(l.m("near"), edge)
		CMOVQGE(l.ra, wrapped)
		MOVQ(l.ra, edge)
		SUBQ(l.m("modulus"), l.ra)
		SUBQ(l.m("near"), edge)
		CMPQ(edge, l.m("maxVal"))
		CMOVQLE(wrapped, l.ra)
		l.clamp()
	})
	MOVW(l.ra.As16(), l.line.Idx(l.x, 2))
}
