// Package storescp runs dcmtk's storescp as the destination of a route.
package storescp

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/internal/testrig"
)

// Server is a storescp with the AE title AI. It keeps every object that it is sent, a repeated one too.
type Server struct {
	*testrig.Process
	// URL is its address, as a route names it.
	URL string

	t       testing.TB
	dir     string
	port    int
	options []string
	// byUID has the paths of the files that have been read, by their SOP Instance UIDs, and read has their names.
	byUID map[string][]string
	read  map[string]bool
}

// Start starts storescp. Without options it accepts only the uncompressed transfer syntaxes.
func Start(t testing.TB, options ...string) *Server {
	t.Helper()
	s := &Server{t: t, dir: t.TempDir(), port: testrig.FreePort(t), options: options}
	s.URL = fmt.Sprint("dicom://127.0.0.1:", s.port)
	s.byUID = map[string][]string{}
	s.read = map[string]bool{}
	s.Start()
	return s
}

// Start starts it again after [testrig.Process.Stop].
func (s *Server) Start() {
	s.t.Helper()
	args := []string{"--aetitle", "AI", "--unique-filenames", "--bit-preserving", "--output-directory", s.dir}
	args = append(append(args, s.options...), strconv.Itoa(s.port))
	s.Process = testrig.Start(s.t, []string{"TCP_NODELAY=1"}, testrig.Tool(s.t, "storescp"), args...)
	testrig.AwaitPort(s.t, fmt.Sprint("127.0.0.1:", s.port))
}

// Received returns the paths of the whole objects that it has, by their SOP Instance UIDs.
func (s *Server) Received() map[string][]string {
	s.t.Helper()
	entries, err := os.ReadDir(s.dir)
	if err != nil {
		s.t.Fatal(err)
	}
	for _, entry := range entries {
		if s.read[entry.Name()] {
			continue
		}
		path := filepath.Join(s.dir, entry.Name())
		object, err := dicomio.ReadFile(path)
		if err != nil || object.Frames() == 0 {
			// It is still being written, or its sender was killed.
			continue
		}
		uid := object.Text(tag.SOPInstanceUID)
		s.byUID[uid] = append(s.byUID[uid], path)
		s.read[entry.Name()] = true
	}
	return s.byUID
}

// Await waits for an object, and returns the first copy of it.
func (s *Server) Await(uid string) *dicomio.Object {
	s.t.Helper()
	testrig.Eventually(s.t, "storescp to have "+uid, func() bool { return s.Received()[uid] != nil })
	object, err := dicomio.ReadFile(s.byUID[uid][0])
	if err != nil {
		s.t.Fatal(err)
	}
	return object
}
