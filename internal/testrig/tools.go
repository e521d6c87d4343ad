package testrig

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// Chromium is the program that the browser tests run. It is Chromium's engine without the browser's own windows and
// services, which would take more of the processor than Akin's page does.
const Chromium = "chromium-headless-shell"

// Tool returns the path of a program on PATH. If the program is one of the known peers, it must also work.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, "the program "+name+" on PATH")
	}
	require(t, "a working "+name+" at "+path, func() error { return checkTool(name, path) })
	return path
}

// Run runs a program on PATH and returns all that it printed. The test fails if the program does.
func Run(t testing.TB, name string, args ...string) string {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), Tool(t, name), args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", name, args, err, output)
	}
	return string(output)
}

// Python returns the interpreter that AKIN_PYTHON names, or else python3. It must be able to import a module.
func Python(t testing.TB, module string) string {
	t.Helper()
	python := cmp.Or(os.Getenv("AKIN_PYTHON"), "python3")
	description := fmt.Sprintf("the Python module %s in %s (AKIN_PYTHON names the interpreter)", module, python)
	require(t, description, func() error {
		_, err := tryCommand("", python, "-c", "import "+module)
		return err
	})
	return python
}

// checkTool tries out the program of a name, which is at path. A program that is no known peer passes.
func checkTool(name, path string) error {
	const dcmtkBanner = "$dcmtk:"
	switch {
	case name == "echoscu", name == "storescu", name == "storescp":
		// pynetdicom installs programs of the same names, and DCMTK can be built without TLS.
		return checkOutput([]string{path, "--version"}, dcmtkBanner, "OpenSSL")
	case strings.HasPrefix(name, "dcm"), name == "dsrdump", name == "dump2dcm":
		return checkOutput([]string{path, "--version"}, dcmtkBanner)
	case name == "dciodvfy":
		return checkOutput([]string{path, "-version"}, "dicom3tools Version")
	case name == "gdcmconv":
		return checkOutput([]string{path, "--version"}, "gdcmconv: gdcm")
	case strings.HasPrefix(name, "opj_"):
		return checkOutput([]string{path, "-h"}, "OpenJPEG project")
	case strings.HasPrefix(name, "ojph_"):
		return checkOutput([]string{path}, "input file name")
	case name == "curl":
		return checkOutput([]string{path, "--version"}, "Protocols:")
	case name == Chromium:
		return checkChromium(path)
	default:
		return nil
	}
}

// checkOutput runs a command line, which must print each of the wanted texts.
// The exit status does not count, because several peers report a failure after they print their usage.
func checkOutput(line []string, wanted ...string) error {
	output, err := tryCommand("", line...)
	for _, text := range wanted {
		if strings.Contains(output, text) {
			continue
		}
		complaint := fmt.Errorf("%q does not print %q", strings.Join(line, " "), text)
		if err != nil {
			return fmt.Errorf("%w: %w", complaint, err)
		}
		return withOutput(complaint, output)
	}
	return nil
}

// checkChromium has Chromium show an empty page, with no way to reach the network.
func checkChromium(path string) error {
	return inTempDir(func(profile string) error {
		line := []string{
			path, "--headless", "--disable-gpu", "--user-data-dir=" + profile,
			"--disable-background-networking", "--disable-component-update",
			"--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND",
		}
		if runningAsRoot() {
			line = append(line, "--no-sandbox") // Chromium does not start as root otherwise.
		}
		output, err := tryCommand("", append(line, "--dump-dom", "about:blank")...)
		if strings.Contains(output, "<html>") {
			return nil
		}
		if err != nil {
			return err
		}
		return withOutput(fmt.Errorf("%s showed no page", path), output)
	})
}

func runningAsRoot() bool { return os.Geteuid() == 0 }
