// Command gen writes the assembly of package rle with avo.
package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:staticcheck // avo programs read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck

	"example.com/akin/internal/simd/asm"
)

const maxRun = 128 // as in package rle

func main() { asm.Run(map[string]func(){"unpack": unpack}) }

// unpack has no branch on the kind of a run, and writes whole vectors. The next run overwrites the excess.
func unpack() {
	t := asm.AVX2
	t.Function("unpack", "func(dst, src []byte) (in, out int)")
	Doc("unpackAVX2 expands runs, and returns how many bytes it has read and written. It stops before the control",
		"byte -128, and where the longest run would not fit in src or dst.")
	dst := asm.SliceParam("dst")
	src := asm.SliceParam("src")
	inEnd := asm.LengthOf("src")
	outEnd := asm.LengthOf("dst")
	SUBQ(U32(maxRun), inEnd)
	SUBQ(U32(maxRun), outEnd)
	in, out := GP64(), GP64()
	XORQ(in, in)
	XORQ(out, out)

	Label("run")
	CMPQ(in, inEnd)
	JGE(LabelRef("done"))
	CMPQ(out, outEnd)
	JGE(LabelRef("done"))
	run := src.Idx(in, 1)
	control := GP64()
	MOVBQSX(run, control)
	CMPQ(control, I8(-maxRun))
	JE(LabelRef("done"))

	// A negative control byte picks the repeated byte in every lane, and any other picks the literal bytes.
	isRepeat, repeated := t.Vector(), t.Vector()
	VPBROADCASTB(run, isRepeat)
	VPBROADCASTB(run.Offset(1), repeated)
	write := func(offset int) {
		v := t.Load(run.Offset(1 + offset))
		VPBLENDVB(isRepeat, repeated, v, v)
		VMOVDQU(v, dst.Idx(out, 1).Offset(offset))
	}
	// The run is one byte longer than the size of its control byte.
	size := asm.CopyOf(control)
	NEGQ(size)
	CMOVQLT(control, size)
	write(0)
	write(32)
	CMPQ(size, U8(64))
	JL(LabelRef("written"))
	write(64)
	write(96)
	Label("written")
	LEAQ(Mem{Base: out, Disp: 1}.Idx(size, 1), out)
	afterLiterals := GP64()
	LEAQ(Mem{Base: in, Disp: 2}.Idx(control, 1), afterLiterals)
	ADDQ(U8(2), in)
	TESTQ(control, control)
	CMOVQGE(afterLiterals, in)
	JMP(LabelRef("run"))

	Label("done")
	Store(in, ReturnIndex(0))
	Store(out, ReturnIndex(1))
	asm.Leave()
}
