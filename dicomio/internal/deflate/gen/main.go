// Command gen writes the assembly of package deflate with avo.
package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:staticcheck // avo programs read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck
	"github.com/mmcloughlin/avo/reg"

	"example.com/akin/internal/simd/asm"
)

// These are as in package deflate.
const (
	lookupMask = 1<<11 - 1
	literal    = 1 << 13
	number     = 1 << 14
	shortMatch = 16
)

func main() { asm.Run(map[string]func(){"symbols": commonSymbols}) }

// commonSymbols is the assembly for commonSymbolsGo. It needs BMI2, whose shifts take their count from any register
// and look only at its low six bits. So a token itself serves as the count.
func commonSymbols() {
	TEXT("commonSymbolsBMI2", NOSPLIT, "func(dst, src []byte, literals, distances *uint32, "+
		"pos uint, written int, first uint32) (newPos uint, newWritten int)")
	Pragma("noescape")
	dst := asm.SliceParam("dst")
	src := asm.SliceParam("src")
	literals := Mem{Base: Load(Param("literals"), GP64())}
	distances := Mem{Base: Load(Param("distances"), GP64())}
	pos := Load(Param("pos"), GP64())
	written := Load(Param("written"), GP64())
	token := GP64()
	Load(Param("first"), token.As32())
	// These are the last places at which a word may be read and a match written. They stay on the stack.
	lastRead := asm.Address(Param("src").Len())
	lastWritten := asm.Address(Param("dst").Len())
	SUBQ(U8(8), lastRead)
	SUBQ(U8(shortMatch), lastWritten)

	lookup := func(table Mem, w reg.GPVirtual, found reg.GPVirtual) {
		index := GP64()
		MOVL(w.As32(), index.As32())
		ANDL(U32(lookupMask), index.As32())
		MOVL(table.Idx(index, 4), found.As32())
	}
	advance := func(past reg.GPVirtual) {
		size := GP64()
		MOVBLZX(past.As8(), size.As32())
		ADDQ(size, pos)
	}
	// takeValue returns the value of a token, and moves w past it.
	takeValue := func(t, w reg.GPVirtual) reg.GPVirtual {
		value := GP64()
		field := GP64()
		BZHIQ(t, w, value)
		SHRXQ(t, w, w)
		RORXL(U8(8), t.As32(), field.As32())
		SHRXQ(field, value, value)
		SHRL(U8(8), field.As32())
		MOVWLZX(field.As16(), field.As32())
		ADDQ(field, value)
		return value
	}

	w := GP64()
	Label("next")
	at := asm.CopyOf(pos)
	SHRQ(U8(3), at)
	CMPQ(at, lastRead)
	JG(LabelRef("done"))
	CMPQ(written, lastWritten)
	JG(LabelRef("done"))
	skip := asm.CopyOf(pos)
	ANDL(U8(7), skip.As32())
	SHRXQ(skip, src.Idx(at, 1), w)
	TESTL(U32(literal), token.As32())
	JZ(LabelRef("match"))

	// The bits that have been loaded are enough for four literals and the code after them.
	for range 4 {
		b := GP32()
		SHRXQ(token, w, w)
		RORXL(U8(16), token.As32(), b)
		advance(token)
		lookup(literals, w, token)
		MOVB(b.As8(), dst.Idx(written, 1))
		INCQ(written)
		TESTL(U32(literal), token.As32())
		JZ(LabelRef("next"))
	}
	JMP(LabelRef("next"))

	Label("match")
	length := takeValue(token, w)
	distanceToken := GP64()
	lookup(distances, w, distanceToken)
	distance := takeValue(distanceToken, w)
	both := asm.CopyOf(token)
	ANDQ(distanceToken, both)
	TESTL(U32(number), both.As32())
	JZ(LabelRef("done"))
	CMPQ(length, U8(shortMatch))
	JA(LabelRef("done"))
	from := asm.CopyOf(written)
	SUBQ(distance, from)
	JB(LabelRef("done"))
	advance(token)
	advance(distanceToken)
	lookup(literals, w, token)
	CMPQ(distance, length)
	JB(LabelRef("overlap"))
	bytes := XMM()
	MOVOU(dst.Idx(from, 1), bytes)
	MOVOU(bytes, dst.Idx(written, 1))
	ADDQ(length, written)
	JMP(LabelRef("next"))

	Label("overlap")
	b := GP32()
	MOVBLZX(dst.Idx(from, 1), b)
	MOVB(b.As8(), dst.Idx(written, 1))
	INCQ(from)
	INCQ(written)
	DECQ(length)
	JNZ(LabelRef("overlap"))
	JMP(LabelRef("next"))

	Label("done")
	Store(pos, ReturnIndex(0))
	Store(written, ReturnIndex(1))
	RET()
}
