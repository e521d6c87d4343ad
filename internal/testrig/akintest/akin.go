// Package akintest runs the akin command inside a test, as a user would: from a configuration file, through its
// command line and its HTTP port. It also makes the synthetic images and models that such tests need.
package akintest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"example.com/akin/internal/testrig"
	"example.com/akin/sidecar/cli"
	"example.com/akin/sidecar/service"
)

// Result is how a command ended.
type Result struct {
	Code           int
	Stdout, Stderr string
}

// Command runs a command line to its end.
func Command(t testing.TB, args ...string) Result {
	var stdout, stderr testrig.Output
	code := cli.Run(t.Context(), args, &stdout, &stderr)
	return Result{Code: code, Stdout: stdout.String(), Stderr: stderr.String()}
}

// Run runs a command line that must succeed, and returns its standard output.
func Run(t testing.TB, args ...string) string {
	t.Helper()
	result := Command(t, args...)
	if result.Code != 0 {
		t.Fatalf("akin %q: exit code %d\n%s", args, result.Code, result.Stderr)
	}
	return result.Stdout
}

// Decode reads JSON, which must be valid.
func Decode[T any, Text string | []byte](t testing.TB, text Text) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %.500s", err, text)
	}
	return value
}

// Akin is an installation: a folder with a configuration file, and perhaps a server on it.
type Akin struct {
	// Dir is the folder, and Config is the path of the configuration file.
	Dir, Config string
	// URL and Token are set while it serves. The token is the administrator's.
	URL, Token string
	Log        testrig.Output

	t    testing.TB
	stop func()
}

// Install writes a configuration into a new folder.
func Install(t testing.TB, config string) *Akin {
	t.Helper()
	a := &Akin{Dir: t.TempDir(), t: t, stop: func() {}}
	a.Configure(config)
	a.Log.ShowOnFailure(t, "akin serve")
	t.Cleanup(a.Stop)
	return a
}

// Serve installs Akin with a configuration, and starts it.
func Serve(t testing.TB, config string) *Akin {
	t.Helper()
	a := Install(t, config)
	a.Start()
	return a
}

// Configure replaces the configuration. Unless it says otherwise, the ports are free ones and there is no encoder.
func (a *Akin) Configure(config string) {
	if !strings.Contains(config, "encoder =") {
		config = "encoder = 'none'\n" + config
	}
	if !strings.Contains(config, "[http]") {
		config += "\n[http]\nlisten = '127.0.0.1:0'\n"
	}
	if !strings.Contains(config, "[dicom]") {
		config += "\n[dicom]\nlisten = '127.0.0.1:0'\n"
	}
	a.Config = testrig.WriteFile(a.t, a.Dir, "akin.toml", []byte(config))
}

// Data returns the data folder.
func (a *Akin) Data() string { return filepath.Join(a.Dir, "akin-data") }

// FreeAddress returns a host and port on loopback at which nothing listens.
func FreeAddress(t testing.TB) string {
	t.Helper()
	return fmt.Sprint("127.0.0.1:", testrig.FreePort(t))
}

// dicomAddress matches the line of the log that tells of the DICOM port. Its group is the address.
var dicomAddress = regexp.MustCompile(`taking C-STORE.*?address\W+([^\s"]+)`)

// DICOM returns the host and port of the DICOM port, as the last start has logged them.
func (a *Akin) DICOM() string {
	a.t.Helper()
	logged := dicomAddress.FindAllStringSubmatch(a.Log.String(), -1)
	if logged == nil {
		a.t.Fatal("Akin has no DICOM port")
	}
	return logged[len(logged)-1][1]
}

// Start runs `akin serve`, and waits until it is ready.
func (a *Akin) Start() {
	a.t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan int, 1)
	go func() { ended <- cli.Run(ctx, []string{"serve", "--config", a.Config}, &a.Log, &a.Log) }()
	a.stop = sync.OnceFunc(func() {
		cancel()
		if code := <-ended; code != 0 {
			a.t.Errorf("akin serve: exit code %d", code)
		}
	})
	testrig.Eventually(a.t, "Akin to be ready", func() bool {
		if len(ended) > 0 {
			a.t.Fatal("akin serve did not start")
		}
		address, err := service.FindServer(a.Data())
		if err != nil {
			return false
		}
		// The address may still be that of a server that was killed, so ask whether it answers.
		a.URL = address.URL
		return a.Ready()
	})
	token, _ := os.ReadFile(filepath.Join(a.Data(), "admin-token"))
	a.Token = cmp.Or(os.Getenv("AKIN_TOKEN"), strings.TrimSpace(string(token)))
}

// Ready tells whether a server answers at a.URL, and says that it is ready.
func (a *Akin) Ready() bool {
	response, err := http.Get(a.URL + "/readyz")
	if err != nil {
		return false
	}
	return response.Body.Close() == nil && response.StatusCode == http.StatusOK
}

// Stop stops the server in good order, if it runs.
func (a *Akin) Stop() { a.stop() }

// Run runs a command on the installation. It must succeed.
func (a *Akin) Run(args ...string) string {
	a.t.Helper()
	return Run(a.t, append(args, "--config", a.Config)...)
}

// RunJSON is [Akin.Run] with --format json. It returns the decoded output.
func RunJSON[T any](a *Akin, args ...string) T {
	a.t.Helper()
	return Decode[T](a.t, a.Run(append(args, "--format", "json")...))
}

// Command runs a command on the installation. It may fail.
func (a *Akin) Command(args ...string) Result {
	return Command(a.t, append(args, "--config", a.Config)...)
}
