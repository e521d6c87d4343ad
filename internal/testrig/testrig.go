// Package testrig finds the outside programs and data sets that tests use.
// A test that lacks one skips and says why; where CI is set, it fails.
package testrig

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Missing ends a test that cannot run without something.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("CI needs %s", what)
	}
	t.Skipf("needs %s", what)
}

// Data returns a path below the folder that AKIN_TESTDATA names, which must be absolute.
func Data(t testing.TB, elem ...string) string {
	t.Helper()
	root := os.Getenv("AKIN_TESTDATA")
	path := filepath.Join(append([]string{root}, elem...)...)
	if _, err := os.Stat(path); root == "" || err != nil {
		Missing(t, filepath.Join(elem...)+" in the folder that AKIN_TESTDATA names by its absolute path")
	}
	return path
}

// Tool returns the path of a program on PATH.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, "the program "+name+" on PATH")
	}
	return path
}

// Run runs a program on PATH and returns all that it printed. The test fails if the program does.
func Run(t testing.TB, name string, args ...string) string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), Tool(t, name), args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", name, args, err, out)
	}
	return string(out)
}

// Slow skips a long measurement unless AKIN_SLOW is set, so that the usual run stays short.
func Slow(t testing.TB) {
	t.Helper()
	if os.Getenv("AKIN_SLOW") == "" {
		t.Skip("slow; set AKIN_SLOW=1")
	}
}

// WriteFile writes a file into a folder, and returns its path.
func WriteFile(t testing.TB, dir, name string, content []byte) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// Python returns the interpreter that AKIN_PYTHON names, or else python3, if it can import a module.
func Python(t testing.TB, module string) string {
	t.Helper()
	python := cmp.Or(os.Getenv("AKIN_PYTHON"), "python3")
	if exec.Command(python, "-c", "import "+module).Run() != nil {
		Missing(t, "the Python module "+module+" (AKIN_PYTHON names the interpreter)")
	}
	return python
}
