// Command bench runs Akin's benchmarks, one after the other, and prints their tables as Markdown.
// With no name it runs them all. Flags follow the name that they are for; NAME -h lists them.
//
//	go run ./internal/bench [NAME [-flag=value]...]...
//
// GODEBUG=cpu.avx512f=off keeps Akin to AVX2. docs/performance.md says what they need and what each figure covers.
package main

import (
	"cmp"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"example.com/akin/internal/simd"
)

// benchmark is a command in the folder of its name.
type benchmark struct {
	name, title string
	// plain marks output that is not Markdown.
	plain bool
	flags []string
}

var benchmarks = []benchmark{
	{name: "search", title: "Nearest keys, beside FAISS"},
	{name: "archive", title: "A large archive through HTTP"},
	{name: "tagging", title: "From a file to its signature and tag, beside Python"},
	{name: "roundtrip", title: "From stored in Orthanc to a report, an event and a routed image"},
	{name: "pacs", title: "A backfill from Orthanc, beside Python"},
	{name: "backfill", title: "Memory through a backfill"},
	{name: "training", title: "Training"},
	{name: "learning", title: "A server that trains while it is searched"},
	{name: "sites", title: "Tags and reports at made-up hospitals"},
	{name: "teaching", title: "A site without headers, after a simulated teacher's answers"},
	{name: "knee", title: "Similar knees with the same grade"},
	{name: "places", title: "The place of a small box, in rare body parts"},
	{name: "interfaces", title: "Everyday tasks"},
	{name: "decode", title: "Decoding, beside dcmtk, GDCM, OpenJPEG and OpenJPH"},
	{name: "encoder", title: "The encoder, beside PyTorch", plain: true},
	{name: "cervigram", title: "Cervigrams", plain: true},
	{name: "colposcopy", title: "Many cervigrams through HTTP"},
	{name: "cstore", title: "C-STORE, beside Orthanc", plain: true},
}

func main() {
	log.SetFlags(0)
	chosen, ok := choose(os.Args[1:])
	if !ok {
		log.Print("usage: go run ./internal/bench [NAME [-flag=value]...]...")
		for _, b := range benchmarks {
			log.Printf("  %-11s %s", b.name, b.title)
		}
		os.Exit(2)
	}
	fmt.Printf("%s, %d cores, ", processorName(), runtime.NumCPU())
	fmt.Printf("%s kernels, %s\n", simd.InstructionSet(), runtime.Version())
	var failed []string
	for _, b := range chosen {
		start := time.Now()
		if b.run() != nil {
			failed = append(failed, b.name)
		}
		log.Printf("\n%s took %v", b.name, time.Since(start).Round(time.Second))
	}
	if failed != nil {
		log.Fatalf("did not finish: %s", strings.Join(failed, ", "))
	}
}

// choose returns the benchmarks that the arguments name, each with the flags that follow its name.
// It fails if the first argument is not a name.
func choose(args []string) (chosen []benchmark, ok bool) {
	if len(args) == 0 {
		return benchmarks, true
	}
	for _, arg := range args {
		named := slices.IndexFunc(benchmarks, func(b benchmark) bool { return b.name == arg })
		switch {
		case named >= 0:
			chosen = append(chosen, benchmarks[named])
		case len(chosen) == 0:
			return nil, false
		default:
			last := &chosen[len(chosen)-1]
			last.flags = append(last.flags, arg)
		}
	}
	return chosen, true
}

// defaultEncoderArgs returns a Python and some images for the encoder's benchmark, which has no inputs of its own.
func defaultEncoderArgs() []string {
	const maxImages = 40
	images, _ := filepath.Glob(filepath.Join(os.Getenv("AKIN_TESTDATA"), "irma", "images", "*"))
	python := cmp.Or(os.Getenv("AKIN_TORCH_PYTHON"), os.Getenv("AKIN_PYTHON"), "python3")
	return append([]string{"-python", python}, images[:min(len(images), maxImages)]...)
}

func (b benchmark) run() error {
	if b.name == "encoder" && b.flags == nil {
		b.flags = defaultEncoderArgs()
	}
	fmt.Printf("\n## %s\n", b.title)
	if b.plain {
		fmt.Println("\n```")
		defer fmt.Println("```")
	}
	args := append([]string{"run", "example.com/akin/internal/bench/" + b.name}, b.flags...)
	cmd := exec.Command("go", args...)
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	return cmd.Run()
}

// processorName adds the family and the model, as a virtual machine's name for its processor may tell no generation.
func processorName() string {
	info, _ := os.ReadFile("/proc/cpuinfo")
	fields := map[string]string{}
	for line := range strings.Lines(string(info)) {
		field, value, _ := strings.Cut(line, ":")
		fields[strings.TrimSpace(field)] = strings.TrimSpace(value)
	}
	if fields["cpu family"] == "" {
		return cmp.Or(fields["model name"], runtime.GOARCH)
	}
	return fmt.Sprintf("%s (family %s, model %s)", fields["model name"], fields["cpu family"], fields["model"])
}
