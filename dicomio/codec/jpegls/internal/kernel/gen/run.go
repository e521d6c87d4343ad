package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:staticcheck // avo programs read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck
	"github.com/mmcloughlin/avo/reg"

	"example.com/akin/internal/simd/asm"
)

// run decodes a JPEG-LS run and the sample that interrupts it (T.87 A.7), and leaves x at that sample.
// At the end of the line it jumps to the label "done".
func (l *spanLoop) run() {
	left := asm.Address(Param("left"))
	sums := l.m("runSums")
	index := asm.CopyOf(l.m("runIndex"))
	ones := GP64()
	origin := asm.CopyOf(l.x) // where the run would have started at index 0
	SUBQ(sums.Idx(index, 8), origin)
	l.peek(ones, nil)
	NOTQ(ones)
	LZCNTQ(ones, ones)
	ADDQ(ones, index)
	stop := asm.CopyOf(origin)
	ADDQ(sums.Idx(index, 8), stop)
	CMPQ(stop, left)
	JGE(LabelRef("last_run"))
	l.rare = append(l.rare, func() {
		// The run reaches the end of the line. Take its one bits singly, as those beyond belong to the next line.
		Label("last_run")
		SUBQ(ones, index)
		Label("one")
		INCQ(index)
		INCQ(l.pos)
		MOVQ(origin, stop)
		ADDQ(sums.Idx(index, 8), stop)
		CMPQ(stop, left)
		JLT(LabelRef("one"))
		MOVQ(left, origin)
		CMPQ(origin, stop)
		SBBQ(U8(0), index)
		l.limitRunIndex(index)
		MOVQ(index, l.m("runIndex"))
		l.fill("last_fill", origin)
		JMP(LabelRef("done"))
	})

	LEAQ(sumOf(l.pos, ones, 1), l.pos)
	l.limitRunIndex(index)
	order := GP64()
	rest := GP64()
	escape := asm.CopyOf(l.m("escape"))
	MOVBLZX(l.m("runOrders").Idx(index, 1), order.As32())
	SUBQ(order, escape)
	DECQ(escape)
	SUBQ(U8(1), index)
	ADCQ(U8(0), index)
	MOVQ(index, l.m("runIndex"))
	l.take(rest, order)
	ADDQ(rest, stop)
	CMPQ(stop, left)
	JGE(LabelRef("invalid"))
	l.fill("fill", stop)
	l.interruption(escape)
}

// limitRunIndex keeps a run index within the table J, whose last entry is 31.
func (l *spanLoop) limitRunIndex(index reg.GPVirtual) {
	last := asm.CopyOf(U32(31))
	CMPQ(index, last)
	CMOVQGT(last, index)
}

// fill repeats ra from x to stop, and may write up to sixteen samples beyond. It leaves x at stop.
func (l *spanLoop) fill(label string, stop reg.GPVirtual) {
	v := YMM()
	VMOVD(l.ra.As32(), v.AsX())
	VPBROADCASTW(v.AsX(), v)
	Label(label)
	VMOVDQU(v, l.line.Idx(l.x, 2))
	ADDQ(U8(16), l.x)
	CMPQ(l.x, stop)
	JLT(LabelRef(label))
	MOVQ(stop, l.x)
}

// interruption decodes the sample that ends a run (T.87 A.7.2).
func (l *spanLoop) interruption(escape reg.GPVirtual) {
	// Kind becomes all ones where Ra and Rb agree, and reversed where they do not and Ra is greater.
	rb := GP64()
	kind := GP64()
	reversed := GP64()
	MOVWLZX(Mem{Base: Load(Param("above"), GP64())}.Idx(l.x, 2), rb.As32())
	MOVQ(l.m("near"), reversed)
	ADDQ(rb, reversed)
	SUBQ(l.ra, reversed)
	CMPQ(reversed, l.m("step"))
	CMOVQCC(rb, l.ra)
	SBBQ(kind, kind)
	SARQ(U8(63), reversed)

	context := asm.CopyOf(kind)
	ANDL(U8(runContextSize), context.As32())
	ADDQ(l.state, context)
	c := recordAt(context, "runContexts")
	n := asm.CopyOf(c("n"))
	k := asm.CopyOf(n)
	SHRQ(U8(1), k)
	ANDQ(kind, k)
	ADDQ(c("a"), k)
	l.order(k, l.m("reciprocals").Idx(n, 8).Offset(-8))
	NEGQ(k)
	ADDQ(U8(32), k)

	// Order 0 inverts the sign while fewer than half of the errors have been negative.
	negative := asm.CopyOf(c("negatives"))
	ADDQ(negative, negative)
	SUBQ(n, negative)
	LEAQ(Mem{Base: k, Disp: -1}, n)
	ANDQ(n, negative)
	XORQ(kind, negative)
	mapped := GP64()
	l.golomb("run_escape", mapped, k, escape)
	errval, size := GP64(), GP64()
	RORXQ(U8(1), mapped, errval)
	XORQ(errval, negative)
	SARQ(U8(63), negative)
	LEAQ(sumOf(mapped, kind, 1), size)
	SHRQ(U8(1), size)
	LEAQ(Mem{Base: mapped, Disp: 1}, errval)
	SUBQ(kind, errval)
	SHRQ(U8(1), errval)
	XORQ(negative, errval)
	SUBQ(negative, errval)

	negatives := asm.CopyOf(errval)
	halve := GP64()
	SHRQ(U8(63), negatives)
	ADDQ(c("negatives"), negatives)
	ADDQ(c("a"), size)
	MOVQ(c("n"), n)
	MOVQ(n, halve)
	SHRQ(U8(resetBits), halve)
	for _, v := range []reg.GPVirtual{size, negatives, n} {
		SHRXQ(halve, v, v)
	}
	INCQ(n)
	MOVQ(size, c("a"))
	MOVQ(negatives, c("negatives"))
	MOVQ(n, c("n"))

	if l.near {
		IMULQ(l.m("step"), errval)
	}
	XORQ(reversed, errval)
	SUBQ(reversed, l.ra)
	ADDQ(errval, l.ra)
	l.reconstruct("run_wrap")
}
