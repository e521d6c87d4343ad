// Package testrig finds and starts the outside programs, called peers, and the data sets that tests use.
//
// Each one is tried out before a test gets it. If it is absent, or present but unfit, the test skips and says why.
// Where the environment variable CI is set, the test fails instead.
package testrig

import (
	"os"
	"path/filepath"
	"testing"
)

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
