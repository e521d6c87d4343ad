// Command cervigram measures Akin's cervigram methods, and fits the parameters of its proposals.
//
//	go run ./internal/bench/cervigram -data ANNOCERV [hours|location|patients|proposals|guard|speed]...
//	go run ./internal/bench/cervigram -data ANNOCERV -fit features/cervigram/propose/parameters.bin
//
// With no part named it runs them all. docs/cervigram-methods.md explains the figures.
package main

import (
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"text/tabwriter"

	"example.com/akin/internal/testrig/annocerv"
)

var parts = map[string]func(io.Writer, []annocerv.Photo) error{
	"hours":     reportHours,
	"location":  reportLocation,
	"patients":  reportPatients,
	"proposals": reportProposals,
	"guard":     reportGuard,
	"speed":     reportSpeed,
}

func main() {
	data := flag.String("data", filepath.Join(os.Getenv("AKIN_TESTDATA"), "annocerv"), "AnnoCerv's `folder`")
	fit := flag.String("fit", "", "fit the proposals to every photograph and write the parameters to this `file`")
	flag.Parse()
	if err := run(*data, *fit, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(data, fit string, names []string) error {
	photos, err := annocerv.Read(data)
	if err != nil {
		return err
	}
	if fit != "" {
		return writeParameters(fit, photos)
	}
	all := []string{"hours", "location", "patients", "proposals", "guard", "speed"}
	if len(names) == 0 {
		names = all
	}
	for _, name := range names {
		report, ok := parts[name]
		if !ok {
			return fmt.Errorf("no part is called %q; the parts are %v", name, all)
		}
		w := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
		if err := report(w, photos); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		fmt.Fprintln(w)
		if err := w.Flush(); err != nil {
			return err
		}
	}
	return nil
}
