// Command gen writes the assembly of the JPEG-LS kernel with avo.
package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:staticcheck // avo programs read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck
	"github.com/mmcloughlin/avo/reg"

	"example.com/akin/internal/simd/asm"
)

func main() {
	Package(".")
	prepare(asm.AVX2)
	decode("decodeLosslessAVX2", false)
	decode("decodeNearLosslessAVX2", true)
	Generate()
}

// These repeat sizes and constants of package kernel.
const (
	contextSize    = 16
	runContextSize = 32
	regionsSide    = 1 << 17
	resetBits      = 6
)

// A record gives the addresses of a struct's fields; of an array, that of its first element.
type record func(field string) Mem

// recordAt describes the Decoder at base or, given the name of one of its arrays, an element of that.
// The address of an element is base plus the offset of the array.
func recordAt(base reg.Register, array ...string) record {
	value := Param("m").Dereference(base)
	for _, name := range array {
		value = value.Field(name).Index(0)
	}
	return func(name string) Mem {
		field := value.Field(name)
		if _, err := field.Resolve(); err != nil {
			field = field.Index(0)
		}
		return asm.Address(field)
	}
}
