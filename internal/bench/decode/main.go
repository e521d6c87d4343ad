// Command decode times the way from a DICOM file to a working image, in every
// compressed syntax, beside dcmtk, GDCM, OpenJPEG and OpenJPH. It prints
// Markdown tables, which docs/performance.md sums up.
//
//	AKIN_TESTDATA=/path/to/data go run ./internal/bench/decode
//
// The image is a chest radiograph (NEMA's RG1), scaled to size at 12 bits, with a window and with noise of 10 levels
// added. Times are CPU milliseconds on one core, and the least of several runs. The columns mean this:
//
//   - "Akin, working image" reads the file, parses, decodes and displays it, and reduces it to 512 pixels, within a
//     running process. "Akin, full" does the same at full size, without the last step. The peers only decode.
//   - "whole" is the peer's process, which starts, reads, decodes and writes a file.
//   - "net" is that less the same tool on the uncompressed file. OpenJPEG and OpenJPH get an empty codestream of the
//     same output size instead. On the small image, net times are differences of a few milliseconds, and so are rough.
//   - "×" is the fastest peer's time over that of Akin's working image.
//   - "like for like" sets full against full, and the working image against the peer at the same resolution. There Akin
//     also displays and resizes, and in lossless JPEG 2000 it skips bit-planes that OpenJPEG decodes.
//   - "allocated" is all that a working image allocates. Its bound, three times the raw pixels plus the file, is meant
//     for the large image.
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
