package weights

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"example.com/akin/features/encoder"
	"example.com/akin/internal/testrig"
)

var content = bytes.Repeat([]byte("weights "), 20_000)

// serve returns a download of content from a server on the loopback interface.
func serve(t *testing.T, handler http.HandlerFunc) download {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return download{
		url:         server.URL,
		size:        int64(len(content)),
		sha256:      fmt.Sprintf("%x", sha256.Sum256(content)),
		idleTimeout: time.Minute,
	}
}

func checkEmpty(t *testing.T, dir string) {
	t.Helper()
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("left behind: %v, %v", left, err)
	}
}

func TestOnlyAbsentOrDamagedWeightsAreFetched(t *testing.T) {
	var requests atomic.Int32
	d := serve(t, func(w http.ResponseWriter, r *http.Request) {
		// The real server also redirects a request for a large file.
		if r.URL.Path != "/storage" {
			http.Redirect(w, r, "/storage", http.StatusFound)
			return
		}
		requests.Add(1)
		_, _ = w.Write(content)
	})
	var last [2]int64
	d.progress = func(done, total int64) { last = [2]int64{done, total} }
	path := filepath.Join(t.TempDir(), "new", "file")
	pull := func(wantRequests int32) {
		t.Helper()
		err := d.saveAs(t.Context(), path)
		got, _ := os.ReadFile(path)
		if err != nil || !bytes.Equal(got, content) || requests.Load() != wantRequests || last != [2]int64{d.size, d.size} {
			t.Fatalf("error %v, %d bytes, %d requests, progress %v", err, len(got), requests.Load(), last)
		}
	}
	pull(1)
	pull(1)
	if err := os.WriteFile(path, bytes.ToUpper(content), 0o600); err != nil {
		t.Fatal(err)
	}
	pull(2)
}

func TestFailedPullLeavesNothing(t *testing.T) {
	for name, c := range map[string]struct {
		handler http.HandlerFunc
		cause   string
	}{
		"not found":   {http.NotFound, "404"},
		"other bytes": {func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(bytes.ToUpper(content)) }, "SHA-256"},
		"cut short": {func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", fmt.Sprint(len(content)))
			_, _ = w.Write(content[:100])
		}, "unexpected EOF"},
		"endless": {func(w http.ResponseWriter, r *http.Request) {
			for r.Context().Err() == nil {
				_, _ = w.Write(content)
			}
		}, "SHA-256"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			err := serve(t, c.handler).saveAs(t.Context(), filepath.Join(dir, "file"))
			if err == nil || !strings.Contains(err.Error(), c.cause) {
				t.Errorf("got %v, want an error about %q", err, c.cause)
			}
			checkEmpty(t, dir)
		})
	}
}

func TestStalledPullDoesNotHang(t *testing.T) {
	d := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write(content[:len(content)/2])
		<-r.Context().Done()
	})
	dir := t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	d.progress = func(_, _ int64) { cancel() }
	if err := d.saveAs(ctx, filepath.Join(dir, "file")); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
	d.idleTimeout = 50 * time.Millisecond
	err := d.saveAs(t.Context(), filepath.Join(dir, "file"))
	if err == nil || !strings.Contains(err.Error(), "sent nothing") {
		t.Errorf("left alone: %v", err)
	}
	checkEmpty(t, dir)
}

func TestMirrorIsNotTrustedAndItsPasswordNotShown(t *testing.T) {
	mirror := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/hub/facebook/dinov2-small/resolve/main/model.safetensors" {
			t.Errorf("asked for %s", r.URL)
		}
		_, _ = w.Write(content)
	})
	t.Setenv("HF_ENDPOINT", strings.Replace(mirror.url, "//", "//akin:secret@", 1)+"/hub/")
	err := Pull(t.Context(), t.TempDir(), nil)
	if !errors.Is(err, encoder.ErrWrongWeights) || strings.Contains(err.Error(), "secret") {
		t.Errorf("got %v", err)
	}
}

func TestPulledWeightsOpen(t *testing.T) {
	source := testrig.EncoderDir(t, encoder.WeightsFile, encoder.WeightsSHA256)
	t.Setenv("HF_ENDPOINT", serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.ServeFile(w, r, filepath.Join(source, encoder.WeightsFile))
	}).url)
	dir := t.TempDir()
	if err := Pull(t.Context(), dir, nil); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(dir); err != nil {
		t.Error(err)
	}
}

func TestUserWithoutAHomeHasNoEncoder(t *testing.T) {
	for _, name := range []string{"AKIN_ENCODER", "HOME", "XDG_CACHE_HOME", "LocalAppData"} {
		t.Setenv(name, "")
	}
	if _, err := Open(DefaultDir()); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("Open: %v", err)
	}
	t.Setenv("HF_ENDPOINT", serve(t, http.NotFound).url)
	if err := Pull(t.Context(), DefaultDir(), nil); !errors.Is(err, errNoDir) {
		t.Errorf("Pull: %v", err)
	}
	t.Setenv("AKIN_ENCODER", "chosen")
	if dir := DefaultDir(); dir != "chosen" {
		t.Errorf("DefaultDir() = %q", dir)
	}
}
