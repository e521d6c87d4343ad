// Command gen writes the assembly of the JPEG 2000 kernels with avo. Its argument names the kernel.
package main

import "example.com/akin/internal/simd/asm"

func main() {
	asm.Run(map[string]func(){
		"magsgn":  func() { magSgn(asm.AVX2) },
		"wavelet": func() { wavelet(asm.AVX2) },
	})
}
