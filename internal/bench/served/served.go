// Package served runs the akin program as a process of its own,
// so that its time and memory can be measured apart from the benchmark's.
package served

import (
	"fmt"
	"image"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"example.com/akin/dicomio"
	"example.com/akin/internal/phantom"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

// Akin is an installation with a model, which reports every answer.
type Akin struct {
	*akintest.Akin
	Build
	// Process is set by [Akin.Serve].
	Process *testrig.Process

	t testing.TB
}

// Build is the program, with a model.
type Build struct{ Program, Model string }

// NewBuild builds the program, and trains a model on the images of a labels file.
func NewBuild(t testing.TB, labels string) Build {
	dir := t.TempDir()
	b := Build{Program: filepath.Join(dir, "akin"), Model: filepath.Join(dir, "model.akin")}
	testrig.Run(t, "go", "build", "-o", b.Program, "example.com/akin")
	akintest.Run(t, "train", "--labels", labels, "--out", b.Model, "--encoder", "none")
	return b
}

// Install is [Build.Install] with a model of phantoms.
func Install(t testing.TB, tables string) *Akin {
	return NewBuild(t, akintest.PhantomLabels(t, 6)).Install(t, tables)
}

// Install writes a configuration with some further tables, such as those of archives.
func (b Build) Install(t testing.TB, tables string) *Akin {
	listen := fmt.Sprint("127.0.0.1:", testrig.FreePort(t))
	a := &Akin{Build: b, t: t}
	settings := fmt.Sprintf("model = %q\nreport_threshold = 0\n[http]\nlisten = %q\n%s", a.Model, listen, tables)
	a.Akin = akintest.Install(t, settings)
	a.URL = "http://" + listen
	a.Token = "benchmark-" + dicomio.NewUID()
	return a
}

// InstallOnFolder installs Akin beside an empty archive of kind folder, named main.
func InstallOnFolder(t testing.TB) (a *Akin, folder string) {
	folder = t.TempDir()
	return Install(t, fmt.Sprintf("[archives.main]\nkind = 'folder'\npath = %q", folder)), folder
}

// Serve starts the server, and returns how long it took to be ready.
func (a *Akin) Serve() time.Duration {
	start := time.Now()
	a.Process = testrig.Start(a.t, []string{"AKIN_TOKEN=" + a.Token}, a.Program, "serve", "--config", a.Config)
	testrig.Eventually(a.t, "Akin to be ready", func() bool {
		if a.Process.Ended() {
			a.t.Fatal("akin serve did not start")
		}
		response, err := http.Get(a.URL + "/readyz")
		if err != nil {
			return false
		}
		defer response.Body.Close()
		return response.StatusCode == http.StatusOK
	})
	return time.Since(start)
}

// Must makes a request, such as "GET /api/v1/status", that must succeed.
func (a *Akin) Must(route string, body []byte) {
	answer := a.As(a.Token, route, body)
	if answer.Status != http.StatusOK {
		a.t.Fatalf("%s: %d %s", route, answer.Status, answer.Body)
	}
}

// Indexed returns the number of images of the archive main.
func (a *Akin) Indexed() int {
	status := a.Await("main", "the archive's status", func(s api.ArchiveStatus) bool {
		if s.Failed+s.Skipped > 0 {
			a.t.Fatalf("some images were refused: %+v", s)
		}
		return true
	})
	return status.Images
}

// Radiograph returns a picture as the file of a new 12-bit CR object of patient n, with its UID.
func Radiograph(t testing.TB, picture *image.Gray, n int) (file []byte, uid string) {
	options := phantom.Kinds[0].Options()
	options.BitsStored = 12
	options.PatientID = strconv.Itoa(n)
	options.StudyDate = "20240131"
	object := phantom.Wrap(picture, options)
	return akintest.Encode(t, object), akintest.UID(object)
}

// DiskUse returns the bytes in the files below a folder.
func DiskUse(dir string) (total int64) {
	_ = filepath.Walk(dir, func(_ string, info os.FileInfo, err error) error {
		// An error is ignored, because the running server may delete a file during the walk.
		if err == nil && !info.IsDir() {
			total += info.Size()
		}
		return nil
	})
	return total
}
