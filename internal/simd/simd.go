// Package simd holds the numeric kernels that Akin spends its time in.
//
// Each kernel exists in plain Go and, on amd64, in assembly that the programs in gen write;
// run "go generate" after changing one. The widest that the processor has is used, and
// GODEBUG=cpu.avx512f=off or cpu.avx2=off narrows the choice. Those of the encoder, the tagger and
// the search also exist in assembly for arm64. Paths may round differently.
//
// A kernel that only one codec uses lives beside that codec.
//
// Every function runs on the caller's goroutine alone. Operands whose shapes disagree are a
// fault in the caller, and cause a panic before any assembly runs.
//
// The kernels are assembly because Go's compiler does not vectorise. Each is tested against its plain Go version. Those
// for arm64 are tested under emulation:
//
//	GOARCH=arm64 go test -exec qemu-aarch64 ./internal/simd
package simd

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

// An instructionSet names one implementation of the kernels. A processor with avx512 also has avx2.
type instructionSet int

const (
	plainGo instructionSet = iota
	neon                   // which every arm64 processor has
	avx2                   // with FMA
	avx512                 // F, BW, DQ and VL
)

// These select the kernels. They are variables only so that tests can try each path.
var (
	active  = widest()
	hasVNNI = cpu.X86.HasAVX512VNNI
)

// widest returns the widest instruction set that the processor has.
func widest() instructionSet {
	x := &cpu.X86
	switch {
	case runtime.GOARCH == "arm64":
		return neon
	case runtime.GOARCH != "amd64" || !x.HasAVX2 || !x.HasFMA:
		return plainGo
	case x.HasAVX512F && x.HasAVX512BW && x.HasAVX512DQ && x.HasAVX512VL:
		return avx512
	default:
		return avx2
	}
}

func (s instructionSet) String() string { return [...]string{"Go", "NEON", "AVX2", "AVX-512"}[s] }

// InstructionSet names the kernels in use: "Go", "NEON", "AVX2" or "AVX-512".
func InstructionSet() string { return active.String() }

// HasAVX2 reports whether assembly for AVX2 may run. A codec asks it before using kernels of its own.
func HasAVX2() bool { return active >= avx2 }
