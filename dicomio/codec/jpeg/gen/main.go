// Command gen writes the assembly of package jpeg with avo.
package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"   //nolint:staticcheck // avo programs read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck
	"github.com/mmcloughlin/avo/reg"

	"example.com/akin/internal/simd/asm"
)

// These are as in package jpeg.
const (
	lookupBits = 11
	endOfBlock = 128
)

// These are the offsets of the fields of a token and of a pair. Either takes 8 bytes.
const (
	tokenLength = 0
	tokenStep   = 1
	tokenMask   = 2
	tokenOffset = 4

	pairValues = 0
	pairSteps  = 4
	pairLength = 6
)

func main() { asm.Run(map[string]func(){"quarter": quarterBlocks}) }

// bitReader holds the registers that read the scan.
type bitReader struct {
	window Mem
	// pos is the position of the next bit, and w has at least lookupBits bits from there on.
	pos, w reg.GPVirtual
}

// peek is entropy.Reader.Peek.
func (r bitReader) peek() reg.GPVirtual {
	bits := asm.CopyOf(r.pos)
	SHRL(U8(3), bits.As32())
	MOVWLZX(bits.As16(), bits.As32())
	MOVQ(r.window.Idx(bits, 1), bits)
	BSWAPQ(bits)
	skip := asm.CopyOf(r.pos)
	ANDL(U8(7), skip.As32())
	SHLXQ(skip, bits, bits)
	return bits
}

// lookup returns the entry for the next bits in a table of tokens or pairs.
func (r bitReader) lookup(table reg.Register) Mem {
	index := asm.CopyOf(r.w)
	SHRQ(U8(64-lookupBits), index)
	return Mem{Base: table}.Idx(index, 8)
}

// advance moves past some bits, given what peek returned before them.
func (r bitReader) advance(bits, length reg.GPVirtual) {
	SHLXQ(length, bits, r.w)
	ADDQ(length, r.pos)
}

// readToken reads a short token from the table that a parameter names. At a long one it jumps to the label "done".
func (r bitReader) readToken(table string) (value, step reg.GPVirtual) {
	token := r.lookup(Load(Param(table), GP64()))
	length := byteAt(token.Offset(tokenLength))
	TESTL(length.As32(), length.As32())
	JZ(LabelRef("done"))
	value = r.peek()
	r.advance(value, length)
	NEGL(length.As32())
	SHRXQ(length, value, value)
	mask := GP32()
	MOVWLZX(token.Offset(tokenMask), mask)
	ANDL(mask, value.As32())
	ADDL(token.Offset(tokenOffset), value.As32())
	return value, byteAt(token.Offset(tokenStep))
}

func byteAt(address Mem) reg.GPVirtual {
	b := GP64()
	MOVBLZX(address, b.As32())
	return b
}

// quarterBlocks does what readBlock and storeBlock do for blocks of 2×2 samples, with the four sums in one vector.
// The results always describe the end of the last whole block, so that it can stop anywhere.
func quarterBlocks() {
	asm.AVX2.Function("quarterBlocks", "func(upper, lower []uint16, window *byte, dc, ac *uint8, pairs *int16, "+
		"weights *[256][4]float32, shift, highest float32, pos uint, prediction int32) "+
		"(columns int, newPos uint, newPrediction int32)")
	columns := asm.Address(Return("columns"))
	newPos := asm.Address(Return("newPos"))
	newPrediction := asm.Address(Return("newPrediction"))
	r := bitReader{window: Mem{Base: Load(Param("window"), GP64())}, pos: GP64(), w: GP64()}
	Load(Param("pos"), r.pos)
	MOVQ(r.peek(), r.w)
	pairs := Load(Param("pairs"), GP64())
	weights := Mem{Base: Load(Param("weights"), GP64())}
	prediction := Load(Param("prediction"), GP32())
	column := GP64()
	XORQ(column, column)

	sums := XMM()
	// add adds coefficient k, which is in every lane of value.
	add := func(k reg.GPVirtual, value reg.VecVirtual) {
		twice := GP64()
		LEAQ(Mem{Base: k}.Idx(k, 1), twice)
		VMULPS(weights.Idx(twice, 8), value, value)
		VADDPS(value, sums, sums)
	}

	Label("block")
	MOVQ(column, columns)
	MOVQ(r.pos, newPos)
	MOVL(prediction, newPrediction)
	CMPQ(column, asm.Address(Param("upper").Len()))
	JGE(LabelRef("done"))
	difference, _ := r.readToken("dc")
	ADDL(difference.As32(), prediction)
	VMULPS(weights, inEveryLane(prediction), sums)
	k := GP64()
	XORL(k.As32(), k.As32())

	Label("pair")
	pair := r.lookup(pairs)
	first := byteAt(pair.Offset(pairSteps))
	ADDQ(k, first)
	CMPQ(first, U8(63))
	JAE(LabelRef("single"))
	r.advance(r.peek(), byteAt(pair.Offset(pairLength)))
	MOVBLZX(pair.Offset(pairSteps+1), k.As32())
	ADDQ(first, k)
	values := XMM()
	VPMOVSXWD(pair.Offset(pairValues), values) // the upper two lanes are not used
	VCVTDQ2PS(values, values)
	for lane, place := range []reg.GPVirtual{first, k} {
		value := XMM()
		VPERMILPS(U8(lane*0b01_01_01_01), values, value)
		add(place, value)
	}
	Label("next")
	CMPQ(k, U8(63))
	JB(LabelRef("pair"))
	JE(LabelRef("store"))
	CMPQ(k, U32(endOfBlock))
	JB(LabelRef("done")) // a run of zeros has led past the last coefficient

	Label("store")
	samples := toSamples(sums)
	VMOVD(samples, asm.SliceParam("upper").Idx(column, 2))
	VPEXTRD(U8(1), samples, asm.SliceParam("lower").Idx(column, 2))
	ADDQ(U8(2), column)
	JMP(LabelRef("block"))

	Label("single")
	value, step := r.readToken("ac")
	ADDQ(step, k)
	add(k, inEveryLane(value.As32()))
	JMP(LabelRef("next"))

	Label("done")
	RET()
}

// inEveryLane converts a whole number to four floats.
func inEveryLane(number reg.Register) reg.VecVirtual {
	v := XMM()
	VMOVD(number, v)
	VPBROADCASTD(v, v)
	VCVTDQ2PS(v, v)
	return v
}

// toSamples is block.inverse and the rounding of storeBlock. It overwrites v, and returns the samples in 16 bits each.
func toSamples(v reg.VecVirtual) reg.VecVirtual {
	// A butterfly adds the lanes that second picks to those that first picks, or subtracts them.
	butterfly := func(name string, first, second U8, signs [4]float32) {
		constant := GLOBL(name, RODATA|NOPTR)
		for lane, sign := range signs {
			DATA(4*lane, U32(math.Float32bits(sign)))
		}
		other := XMM()
		VPERMILPS(second, v, other)
		VPERMILPS(first, v, v)
		VFMADD231PS(constant, other, v)
	}
	butterfly("across", 0b10_10_00_00, 0b11_11_01_01, [4]float32{1, -1, 1, -1})
	butterfly("down", 0b01_00_01_00, 0b11_10_11_10, [4]float32{1, 1, -1, -1})
	shift, highest := XMM(), XMM()
	VBROADCASTSS(asm.ParamAddress("shift"), shift)
	VBROADCASTSS(asm.ParamAddress("highest"), highest)
	VADDPS(shift, v, v)
	VMINPS(highest, v, v)
	VCVTTPS2DQ(v, v)
	VPACKUSDW(v, v, v) // turns what is negative into 0
	return v
}
