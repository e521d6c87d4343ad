package testrig

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// BuildPlugin builds Akin's plugin for Orthanc, and returns the library's path.
func BuildPlugin(t testing.TB) string {
	t.Helper()
	Tool(t, "gcc")
	if _, err := os.Stat("/usr/include/orthanc/OrthancCPlugin.h"); err != nil {
		Missing(t, "Debian's package orthanc-dev")
	}
	library := filepath.Join(t.TempDir(), "libOrthancAkin.so")
	build := exec.CommandContext(t.Context(), "go", "build", "-tags", "orthanc", "-buildmode=c-shared", "-o", library, "example.com/akin/plugin/orthanc/native")
	build.Env = append(os.Environ(), "CGO_ENABLED=1")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("building the plugin: %v\n%s", err, out)
	}
	return library
}
