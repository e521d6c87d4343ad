package testrig

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// recorder stands in for a test, and records how it was ended.
type recorder struct {
	testing.TB
	outcome string
}

func (r *recorder) Skipf(format string, args ...any) {
	r.outcome = "skipped: " + fmt.Sprintf(format, args...)
	runtime.Goexit()
}

func (r *recorder) Fatalf(format string, args ...any) {
	r.outcome = "failed: " + fmt.Sprintf(format, args...)
	runtime.Goexit()
}

// outcomeOf runs body as a test. It returns "passed", or "skipped: " or "failed: " and the reason.
func outcomeOf(t *testing.T, body func(testing.TB)) string {
	r := &recorder{TB: t, outcome: "passed"}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		body(r)
	}()
	<-ended
	return r.outcome
}

// expectUnfit checks that body skips outside CI and fails in CI, and gives the reason both times.
func expectUnfit(t *testing.T, reason string, body func(testing.TB)) {
	t.Helper()
	for ci, want := range map[string]string{"": "skipped: ", "true": "failed: "} {
		t.Setenv("CI", ci)
		got := outcomeOf(t, body)
		if !strings.HasPrefix(got, want) || !strings.Contains(got, reason) {
			t.Errorf("with CI=%q: got %q, want %q with the reason %q", ci, got, want, reason)
		}
	}
}

// fakeProgram writes a shell script into a new folder, puts that folder first on PATH, and returns the script's path.
func fakeProgram(t *testing.T, name, script string) string {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("needs a Unix shell")
	}
	dir := t.TempDir()
	path := WriteFile(t, dir, name, []byte("#!/bin/sh\n"+script+"\n"))
	if err := os.Chmod(path, 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir+string(filepath.ListSeparator)+os.Getenv("PATH"))
	return path
}

func TestAFailedCheckRunsOnceAndEndsEveryTest(t *testing.T) {
	description := "a peer in " + t.TempDir()
	runs := 0
	expectUnfit(t, description+": it is broken", func(t testing.TB) {
		require(t, description, func() error {
			runs++
			return errors.New("it is broken")
		})
	})
	if runs != 1 {
		t.Errorf("the check ran %d times", runs)
	}
}

func TestAProgramThatCannotStartIsUnfit(t *testing.T) {
	const script = "echo 'error while loading shared libraries' >&2; exit 127"
	programs := []string{"dcmdump", "storescu", "dciodvfy", "gdcmconv", "opj_compress", "ojph_expand", Chromium}
	for _, name := range programs {
		fakeProgram(t, name, script)
		expectUnfit(t, "shared libraries", func(t testing.TB) { Run(t, name) })
	}

	t.Setenv("AKIN_PYTHON", fakeProgram(t, "python", script))
	expectUnfit(t, "shared libraries", func(t testing.TB) { Python(t, "pynetdicom") })

	t.Setenv("CC", fakeProgram(t, "cc", script))
	expectUnfit(t, "shared libraries", func(t testing.TB) { BuildPlugin(t) })
}

func TestDCMTKWithoutTLSIsUnfit(t *testing.T) {
	fakeProgram(t, "storescu", `echo '$dcmtk: storescu'`)
	expectUnfit(t, "OpenSSL", func(t testing.TB) { Tool(t, "storescu") })
}

func TestAFitProgramThatFailsStillFailsTheTest(t *testing.T) {
	t.Setenv("CI", "")
	fakeProgram(t, "dcmdump", `[ "$1" = --version ] && echo '$dcmtk: dcmdump'`)
	got := outcomeOf(t, func(t testing.TB) { Run(t, "dcmdump", "bad.dcm") })
	if !strings.HasPrefix(got, "failed: dcmdump") {
		t.Errorf("got %q", got)
	}
}

func TestAnIncompleteFolderIsUnfit(t *testing.T) {
	dir := t.TempDir()
	for _, variable := range []string{"AKIN_TESTDATA", "AKIN_ENCODER", "AKIN_OHIF"} {
		t.Setenv(variable, dir)
	}
	WriteFile(t, dir, "irma/labels.csv", []byte("labels without images"))
	WriteFile(t, dir, "dicom/expected.tsv", nil)
	WriteFile(t, dir, "weights", []byte("cut short"))
	WriteFile(t, dir, "index.html", []byte(`<script defer src="/app.bundle.js"></script>`))

	expectUnfit(t, "annotations", func(t testing.TB) { Data(t, "annocerv") })
	expectUnfit(t, filepath.Join("irma", "images"), func(t testing.TB) { Data(t, "irma", "labels.csv") })
	expectUnfit(t, "is empty", func(t testing.TB) { Data(t, "dicom", "expected.tsv") })
	expectUnfit(t, "wrong checksum", func(t testing.TB) { EncoderDir(t, "weights", "00") })
	expectUnfit(t, "app.bundle.js", func(t testing.TB) { OHIF(t) })
}
