// Akin tags the radiographs of an image archive with their IRMA codes, and finds similar cases.
package main

import (
	"os"

	"example.com/akin/sidecar/cli"
)

func main() {
	exitCode := cli.Main(os.Args[1:], os.Stdout, os.Stderr)
	os.Exit(exitCode)
}
