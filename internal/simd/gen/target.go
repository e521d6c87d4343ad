package main

import (
	"fmt"
	"log"
	"math"

	. "github.com/mmcloughlin/avo/build"   //nolint:staticcheck // avo programs read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck
	"github.com/mmcloughlin/avo/reg"
)

// A target is an instruction set. A kernel is written once, for any vector width.
type target struct {
	suffix string
	lanes  int // of 32 bits
	vector func() reg.VecVirtual
}

var (
	targetAVX2   = target{suffix: "AVX2", lanes: 8, vector: YMM}
	targetAVX512 = target{suffix: "AVX512", lanes: 16, vector: ZMM}
)

// forEachTarget returns a function that writes a kernel for both instruction sets.
func forEachTarget(emit func(target)) func() {
	return func() {
		emit(targetAVX2)
		emit(targetAVX512)
	}
}

// function opens the target's version of a function.
func (t target) function(name, signature string) {
	TEXT(name+t.suffix, NOSPLIT, signature)
	Pragma("noescape")
}

func leave() {
	VZEROUPPER()
	RET()
}

func sliceParam(name string) Mem {
	return Mem{Base: Load(Param(name).Base(), GP64())}
}
func lengthOf(name string) reg.Register { return Load(Param(name).Len(), GP64()) }

func paramAddress(name string) Mem {
	param, err := Param(name).Resolve()
	if err != nil {
		log.Fatal(err)
	}
	return param.Addr
}

func (t target) broadcastParam(name string) reg.VecVirtual {
	v := t.vector()
	VBROADCASTSS(paramAddress(name), v)
	return v
}

func (t target) zero() reg.VecVirtual {
	v := t.vector()
	VXORPS(v, v, v)
	return v
}

func (t target) load(from Op) reg.VecVirtual {
	v := t.vector()
	VMOVUPS(from, v)
	return v
}

var constants = map[uint32]Mem{}

// constant returns memory that holds v in every lane of the widest vector.
func constant(v float32) Mem {
	bits := math.Float32bits(v)
	if _, ok := constants[bits]; !ok {
		constants[bits] = GLOBL(fmt.Sprintf("f%08x", bits), RODATA|NOPTR)
		for i := range targetAVX512.lanes / 2 {
			DATA(8*i, U64(uint64(bits)<<32|uint64(bits)))
		}
	}
	return constants[bits]
}

// integer is [constant] for a whole number, or for a pattern of smaller ones.
func integer(v uint32) Mem { return constant(math.Float32frombits(v)) }

// whileAtLeast repeats body while count is step or more, and takes step from it each time.
func whileAtLeast(label string, count reg.Register, step int, body func()) {
	CMPQ(count, U32(step))
	JL(LabelRef(label + "_done"))
	Label(label)
	body()
	SUBQ(U32(step), count)
	CMPQ(count, U32(step))
	JGE(LabelRef(label))
	Label(label + "_done")
}

// eachVector runs body once for each vector in the first n values. at turns a slice of 32-bit
// values into the address of its present vector.
func (t target) eachVector(label string, n reg.Register, body func(at func(Mem) Mem)) {
	i, left := GP64(), GP64()
	XORQ(i, i)
	MOVQ(n, left)
	whileAtLeast(label, left, t.lanes, func() {
		body(func(m Mem) Mem { return m.Idx(i, 4) })
		ADDQ(U32(t.lanes), i)
	})
}

// reduce folds the lanes of v with op, such as VADDPS, into the first lane of its result.
func (t target) reduce(v reg.VecVirtual, op func(...Op)) reg.Register {
	other := t.vector()
	if t.lanes == 16 {
		VEXTRACTF32X8(U8(1), v, other.AsY())
		op(other.AsY(), v.AsY(), v.AsY())
	}
	VEXTRACTF128(U8(1), v.AsY(), other.AsX())
	op(other.AsX(), v.AsX(), v.AsX())
	for _, swap := range []U8{0b01_00_11_10, 0b10_11_00_01} {
		VPERMILPS(swap, v.AsX(), other.AsX())
		op(other.AsX(), v.AsX(), v.AsX())
	}
	return v.AsX()
}

// returnSum ends a function with the sum of v's lanes, as whole numbers.
func (t target) returnSum(v reg.VecVirtual) {
	sum := GP32()
	VMOVD(t.reduce(v, VPADDD), sum)
	Store(sum, ReturnIndex(0))
	leave()
}
