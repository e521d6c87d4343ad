// Command decode times the way from a DICOM file to a working image, in every
// compressed syntax, beside dcmtk, GDCM, OpenJPEG and OpenJPH. It prints the
// Markdown tables of docs/dicom.md, which tells what each figure covers.
//
//	AKIN_TESTDATA=/path/to/data go run ./internal/bench/decode
package main

import (
	"flag"
	"fmt"
	"image"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"example.com/akin/internal/bench/syntaxes"
)

func main() {
	runs := flag.Int("runs", 7, "report the least CPU time of so many runs")
	only := flag.String("only", "", "time only the syntaxes whose name contains this")
	keep := flag.String("keep", "", "leave the generated files in this folder")
	flag.Parse()
	log.SetFlags(0)
	runtime.GOMAXPROCS(1)
	if err := run(max(1, *runs), *only, *keep); err != nil {
		log.Fatal(err)
	}
}

func run(runs int, only, dir string) error {
	if dir == "" {
		var err error
		dir, err = os.MkdirTemp("", "akin-decode-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
	}
	for _, size := range []image.Point{{2500, 3000}, {512, 512}} {
		src, err := syntaxes.NewSource(size, filepath.Join(dir, fmt.Sprint(size.Y)))
		if err != nil {
			return err
		}
		var results []result
		for _, s := range syntaxes.All {
			if !strings.Contains(s.Name, only) {
				continue
			}
			log.Printf("%d×%d, %s", size.Y, size.X, s.Name)
			r, err := measure(src, s, runs)
			if err != nil {
				return fmt.Errorf("%s: %w", s.Name, err)
			}
			results = append(results, r)
		}
		report(size, results)
	}
	return nil
}
