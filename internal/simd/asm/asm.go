// Package asm holds what the generators of assembly share: the instruction sets, and helpers for
// parameters, constants, loops and sums. The generators are avo programs, each in a folder named gen
// beside the kernels that it writes. No part of the running program imports this package.
package asm

import (
	"flag"
	"fmt"
	"log"
	"math"

	. "github.com/mmcloughlin/avo/build" //nolint:staticcheck // avo programs read as assembly
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck
	"github.com/mmcloughlin/avo/reg"
)

// Run is the body of a generator. It writes the kernel that the command's argument names.
func Run(kernels map[string]func()) {
	flag.Parse()
	emit, ok := kernels[flag.Arg(0)]
	if !ok {
		log.Fatalf("gen: no kernel is named %q", flag.Arg(0))
	}
	emit()
	Generate()
}

// A Target is an instruction set. A kernel is written once, for any vector width.
type Target struct {
	Suffix string                // ends the name of each function
	Lanes  int                   // the number of 32-bit values in a vector
	Vector func() reg.VecVirtual // allocates a vector register
}

// These are the instruction sets. VNNI is AVX-512 with the instructions for products of small integers.
var (
	AVX2   = Target{Suffix: "AVX2", Lanes: 8, Vector: YMM}
	AVX512 = Target{Suffix: "AVX512", Lanes: 16, Vector: ZMM}
	VNNI   = Target{Suffix: "VNNI", Lanes: 16, Vector: ZMM}
)

// ForEachTarget returns a function that writes a kernel for both AVX2 and AVX-512.
func ForEachTarget(emit func(Target)) func() {
	return func() {
		emit(AVX2)
		emit(AVX512)
	}
}

// Function opens the target's version of a function.
func (t Target) Function(name, signature string) {
	TEXT(name+t.Suffix, NOSPLIT, signature)
	Pragma("noescape")
}

// Leave returns from a function. It first clears the upper halves of the vector registers, which
// would otherwise slow down the caller's SSE instructions.
func Leave() {
	VZEROUPPER()
	RET()
}

// SliceParam returns the address of the first element of a parameter that is a slice.
func SliceParam(name string) Mem {
	return Mem{Base: Load(Param(name).Base(), GP64())}
}

// LengthOf loads the length of a parameter that is a slice.
func LengthOf(name string) reg.Register {
	return Load(Param(name).Len(), GP64())
}

// Address returns where a parameter, a result or a field lies in memory.
func Address(c gotypes.Component) Mem {
	resolved, err := c.Resolve()
	if err != nil {
		log.Fatal(err)
	}
	return resolved.Addr
}

// ParamAddress returns where a parameter lies on the stack.
func ParamAddress(name string) Mem {
	return Address(Param(name))
}

// CopyOf returns a new register that holds a copy of a 64-bit value.
func CopyOf(from Op) reg.GPVirtual {
	r := GP64()
	MOVQ(from, r)
	return r
}

// BroadcastParam returns a vector with a 32-bit parameter in every lane.
func (t Target) BroadcastParam(name string) reg.VecVirtual {
	v := t.Vector()
	VBROADCASTSS(ParamAddress(name), v)
	return v
}

// Zero returns a new vector of zeros.
func (t Target) Zero() reg.VecVirtual {
	v := t.Vector()
	VXORPS(v, v, v)
	return v
}

// Load returns a new vector, copied from memory or from another vector.
func (t Target) Load(from Op) reg.VecVirtual {
	v := t.Vector()
	VMOVUPS(from, v)
	return v
}

// constants holds the constants that have been written, by their bits, so that each is written once.
var constants = map[uint32]Mem{}

// Float returns read-only memory that holds v in every lane of the widest vector.
func Float(v float32) Mem {
	bits := math.Float32bits(v)
	if _, ok := constants[bits]; !ok {
		constants[bits] = GLOBL(fmt.Sprintf("f%08x", bits), RODATA|NOPTR)
		for i := range AVX512.Lanes / 2 {
			DATA(8*i, U64(uint64(bits)<<32|uint64(bits)))
		}
	}
	return constants[bits]
}

// Integer is [Float] for a whole number, or for a pattern of smaller ones.
func Integer(v uint32) Mem {
	return Float(math.Float32frombits(v))
}

// WhileAtLeast repeats body while count is step or more, and takes step from it each time.
func WhileAtLeast(label string, count reg.Register, step int, body func()) {
	CMPQ(count, U32(step))
	JL(LabelRef(label + "_done"))
	Label(label)
	body()
	SUBQ(U32(step), count)
	CMPQ(count, U32(step))
	JGE(LabelRef(label))
	Label(label + "_done")
}

// EachVector runs body once for each whole vector in the first n values. The function that body is
// given, at, turns a slice of 32-bit values into the address of its current vector.
func (t Target) EachVector(label string, n reg.Register, body func(at func(Mem) Mem)) {
	i := GP64()
	left := GP64()
	XORQ(i, i)
	MOVQ(n, left)
	WhileAtLeast(label, left, t.Lanes, func() {
		body(func(m Mem) Mem { return m.Idx(i, 4) })
		ADDQ(U32(t.Lanes), i)
	})
}

// Reduce folds the lanes of v with op, such as VADDPS, into the first lane of its result. It overwrites v.
func (t Target) Reduce(v reg.VecVirtual, op func(...Op)) reg.Register {
	other := t.Vector()
	if t.Lanes == 16 {
		VEXTRACTF32X8(U8(1), v, other.AsY())
		op(other.AsY(), v.AsY(), v.AsY())
	}
	VEXTRACTF128(U8(1), v.AsY(), other.AsX())
	op(other.AsX(), v.AsX(), v.AsX())
	const (
		swapPairs      = 0b01_00_11_10
		swapNeighbours = 0b10_11_00_01
	)
	for _, swap := range []U8{swapPairs, swapNeighbours} {
		VPERMILPS(swap, v.AsX(), other.AsX())
		op(other.AsX(), v.AsX(), v.AsX())
	}
	return v.AsX()
}

// ReturnSum ends a function with the sum of v's lanes, as whole numbers.
func (t Target) ReturnSum(v reg.VecVirtual) {
	sum := GP32()
	VMOVD(t.Reduce(v, VPADDD), sum)
	Store(sum, ReturnIndex(0))
	Leave()
}
