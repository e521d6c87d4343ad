package testrig

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
)

const (
	pluginFile    = "libOrthancAkin.so"
	pluginPackage = "example.com/akin/plugin/orthanc/native"
)

// BuildPlugin builds Akin's plugin for Orthanc, once for all tests, and returns the path of a copy.
func BuildPlugin(t testing.TB) string {
	t.Helper()
	compiler := cmp.Or(os.Getenv("CC"), "gcc")
	require(t, "a working C compiler, "+compiler, func() error { return checkCompiles(compiler, needsLibc) })
	require(t, "Debian's package orthanc-dev, for "+compiler, func() error { return checkCompiles(compiler, needsSDK) })
	require(t, "Orthanc 1.10 or later", checkOrthancVersion)

	library, err := builtPlugin()
	if err != nil {
		t.Fatal("building the plugin:", err)
	}
	return WriteFile(t, t.TempDir(), pluginFile, library)
}

// builtPlugin returns the library's content. It is kept in memory, since no test could remove a file that all share.
var builtPlugin = sync.OnceValues(func() ([]byte, error) {
	dir, err := os.MkdirTemp("", "akin-plugin")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	library := filepath.Join(dir, pluginFile)
	build := exec.Command("go", "build", "-tags", "orthanc", "-buildmode=c-shared", "-o", library, pluginPackage)
	build.Env = append(os.Environ(), "CGO_ENABLED=1")
	if output, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w\n%s", err, output)
	}
	return os.ReadFile(library)
})

// These C sources compile only where the plugin's own requirements are met.
const (
	needsLibc = `#include <pthread.h>
#include <stdlib.h>
void stop(void) { abort(); }
`
	needsSDK = `#include <orthanc/OrthancCPlugin.h>
#if !ORTHANC_PLUGINS_VERSION_IS_ABOVE(1, 10, 0)
#error the header is older than Orthanc 1.10
#endif
`
)

// checkCompiles builds a shared library from C source, with the compiler and flags that cgo would use.
func checkCompiles(compiler, source string) error {
	return inTempDir(func(dir string) error {
		line := strings.Fields(compiler + " " + os.Getenv("CGO_CPPFLAGS") + " " + os.Getenv("CGO_CFLAGS"))
		line = append(line, "-shared", "-fPIC", "-o", filepath.Join(dir, "check.so"), "-x", "c", "-")
		_, err := tryCommand(source, line...)
		return err
	})
}

// versionBefore1_10 matches what an Orthanc that is too old for the plugin prints for --version.
var versionBefore1_10 = regexp.MustCompile(`Orthanc (0\.\d+|1\.\d)\.\d+`)

func checkOrthancVersion() error {
	output, err := tryCommand("", orthancProgram, "--version")
	if err != nil {
		return err
	}
	if version := versionBefore1_10.FindString(output); version != "" {
		return errors.New("this is " + version)
	}
	return nil
}
