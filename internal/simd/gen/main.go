// Command gen writes the assembly of package simd with avo. Its argument names the kernel, and
// each kernel has a file here.
package main

import "example.com/akin/internal/simd/asm"

// kernels is filled by each kernel's file.
var kernels = map[string]func(){}

func main() {
	asm.Run(kernels)
}
