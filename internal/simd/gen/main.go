// Command gen writes the assembly of package simd with avo. Its argument names the kernel, and
// each kernel has a file here.
package main

import (
	"flag"
	"log"

	"github.com/mmcloughlin/avo/build"
)

// kernels is filled by each kernel's file.
var kernels = map[string]func(){}

func main() {
	flag.Parse()
	emit, ok := kernels[flag.Arg(0)]
	if !ok {
		log.Fatalf("gen: no kernel is named %q", flag.Arg(0))
	}
	emit()
	build.Generate()
}
