package testrig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

const pluginFile = "libOrthancAkin.so"

// builtPlugin is kept in memory, since a folder that all tests share would be nobody's to remove.
var builtPlugin = sync.OnceValues(func() ([]byte, error) {
	dir, err := os.MkdirTemp("", "akin-plugin")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	library := filepath.Join(dir, pluginFile)
	build := exec.Command("go", "build", "-tags", "orthanc", "-buildmode=c-shared", "-o", library, "example.com/akin/plugin/orthanc/native")
	build.Env = append(os.Environ(), "CGO_ENABLED=1")
	if out, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w\n%s", err, out)
	}
	return os.ReadFile(library)
})

// BuildPlugin builds Akin's plugin for Orthanc, once for all tests, and returns the path of a copy.
func BuildPlugin(t testing.TB) string {
	t.Helper()
	Tool(t, "gcc")
	if _, err := os.Stat("/usr/include/orthanc/OrthancCPlugin.h"); err != nil {
		Missing(t, "Debian's package orthanc-dev")
	}
	library, err := builtPlugin()
	if err != nil {
		t.Fatal("building the plugin:", err)
	}
	return WriteFile(t, t.TempDir(), pluginFile, library)
}
