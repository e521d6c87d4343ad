// Package akintest runs the akin command inside a test, as a user would: from
// a configuration file, through its command line and its HTTP port.
package akintest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"example.com/akin/internal/testrig"
	"example.com/akin/sidecar/api"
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
	return Result{code, stdout.String(), stderr.String()}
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

// Decode reads JSON.
func Decode[T any, Text string | []byte](t testing.TB, text Text) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %.500s", err, text)
	}
	return value
}

// Akin is an installation: a folder with a configuration file, and perhaps a server on it.
type Akin struct {
	Dir, Config string
	// URL and Token, the administrator's, are set while it serves.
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

// Serve installs and starts.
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
		if a.URL = address.URL; err != nil {
			return false
		}
		response, err := http.Get(a.URL + "/readyz") // the address may still be that of a server that was killed
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
	token, _ := os.ReadFile(filepath.Join(a.Data(), "admin-token"))
	a.Token = cmp.Or(os.Getenv("AKIN_TOKEN"), strings.TrimSpace(string(token)))
}

// Stop stops the server in good order, if it runs.
func (a *Akin) Stop() { a.stop() }

// Run runs a command on the installation. It must succeed.
func (a *Akin) Run(args ...string) string {
	a.t.Helper()
	return Run(a.t, append(args, "--config", a.Config)...)
}

// Command runs a command on the installation.
func (a *Akin) Command(args ...string) Result {
	return Command(a.t, append(args, "--config", a.Config)...)
}

// Answer is an HTTP response.
type Answer struct {
	Status int
	Header http.Header
	Body   []byte
}

// As makes a request, such as "GET /healthz", with a token. Header names and values alternate in header.
func (a *Akin) As(token, route string, body []byte, header ...string) Answer {
	a.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequest(method, a.URL+path, bytes.NewReader(body))
	if err != nil {
		a.t.Fatal(err)
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	if json.Valid(body) {
		request.Header.Set("Content-Type", "application/json")
	}
	for pair := range slices.Chunk(header, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		a.t.Fatal(err)
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err != nil {
		a.t.Fatal(err)
	}
	return Answer{response.StatusCode, response.Header, content}
}

// Try calls an operation below /api/v1, such as "GET /status", as the administrator.
func (a *Akin) Try(route string, body []byte, header ...string) Answer {
	a.t.Helper()
	return a.As(a.Token, strings.Replace(route, " ", " "+api.Prefix, 1), body, header...)
}

// Call is [Akin.Try] for an operation that must succeed.
func Call[T any](a *Akin, route string, body []byte) T {
	a.t.Helper()
	answer := a.Try(route, body)
	if answer.Status != http.StatusOK {
		a.t.Fatalf("%s: %d %s", route, answer.Status, answer.Body)
	}
	return Decode[T](a.t, answer.Body)
}

// Record waits until an instance is indexed, and returns its record.
func (a *Akin) Record(uid string) api.Record {
	a.t.Helper()
	testrig.Eventually(a.t, uid+" to be indexed", func() bool { return a.Try("GET /instances/"+uid, nil).Status == http.StatusOK })
	return Call[api.Record](a, "GET /instances/"+uid, nil)
}

// Await waits until the state of an archive is as wanted, and returns it.
func (a *Akin) Await(archive, what string, wanted func(api.ArchiveStatus) bool) (found api.ArchiveStatus) {
	a.t.Helper()
	testrig.Eventually(a.t, what, func() bool {
		for _, found = range Call[api.Status](a, "GET /status", nil).Archives {
			if found.Name == archive {
				return wanted(found)
			}
		}
		return false
	})
	return found
}

// Settle waits until an archive has so many images, and no event or report is waiting.
func (a *Akin) Settle(archive string, images int) api.ArchiveStatus {
	a.t.Helper()
	return a.Await(archive, "the queues to drain", func(s api.ArchiveStatus) bool {
		return s.Images == images && s.Waiting == 0 && s.ReportsDue == 0 && (s.Backfill == nil || s.Backfill.Done)
	})
}

// JSON returns a value as a request's body.
func JSON(t testing.TB, value any) []byte {
	t.Helper()
	content, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return content
}
