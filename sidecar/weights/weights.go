// Package weights fetches the pretrained encoder's weights, and finds them again.
// Only Pull uses the network.
package weights

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"example.com/akin/features/encoder"
)

var errNoDir = errors.New("no folder for the encoder's weights: set AKIN_ENCODER")

// DefaultDir returns the folder that AKIN_ENCODER names, or else akin/encoder in the user's
// cache folder. It is empty for a user who has neither.
func DefaultDir() string {
	if dir := os.Getenv("AKIN_ENCODER"); dir != "" {
		return dir
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(cache, "akin", "encoder")
}

// Open loads the encoder from dir. The error matches fs.ErrNotExist if the weights are absent,
// and encoder.ErrWrongWeights if they are damaged.
func Open(dir string) (*encoder.Encoder, error) {
	if dir == "" {
		return nil, fmt.Errorf("%w (%w)", errNoDir, fs.ErrNotExist)
	}
	e, err := encoder.Load(dir)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, encoder.ErrWrongWeights) {
		err = fmt.Errorf(`%w; "akin encoder pull" fetches the weights`, err)
	}
	return e, err
}

// Pull downloads the weights into dir, which it creates, unless they are there and intact.
// They come from huggingface.co or the mirror that HF_ENDPOINT names, through the proxy that
// HTTPS_PROXY names. The file appears whole and with the right checksum, or not at all.
//
// progress, if not nil, is told how many bytes have arrived; it is not called when there is
// nothing to fetch.
func Pull(ctx context.Context, dir string, progress func(done, total int64)) error {
	if dir == "" {
		return errNoDir
	}
	endpoint := strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/")
	return download{
		url:      endpoint + "/" + encoder.Repository + "/resolve/main/" + encoder.WeightsFile,
		size:     encoder.WeightsSize,
		sha256:   encoder.WeightsSHA256,
		patience: 5 * time.Minute, // a scanning proxy may hold back the whole file
		progress: progress,
	}.saveAs(ctx, filepath.Join(dir, encoder.WeightsFile))
}

// A download is a remote file whose content is known beforehand.
type download struct {
	url      string
	size     int64
	sha256   string
	patience time.Duration // the longest silence from the server
	progress func(done, total int64)
}

func (d download) saveAs(ctx context.Context, path string) error {
	if d.isAt(path) {
		return nil
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, d.url, nil)
	if err != nil {
		// The parser's own message would repeat a password in the address.
		return errors.New("HF_ENDPOINT is not a URL")
	}
	err = writeAtomically(path, func(w io.Writer) error { return d.fetch(request, w) })
	if err != nil {
		return fmt.Errorf("pull %s: %w", request.URL.Redacted(), err)
	}
	return nil
}

func (d download) isAt(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	return d.copyChecked(io.Discard, f) == nil
}

func (d download) fetch(request *http.Request, w io.Writer) error {
	ctx, cancel := context.WithCancelCause(request.Context())
	defer cancel(nil)
	watchdog := time.AfterFunc(d.patience, func() { cancel(fmt.Errorf("the server sent nothing for %v", d.patience)) })
	defer watchdog.Stop()

	response, err := http.DefaultClient.Do(request.WithContext(ctx))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the server answered %s", response.Status)
	}
	var done int64
	return d.copyChecked(io.MultiWriter(w, counter(func(n int) {
		watchdog.Reset(d.patience)
		if done += int64(n); d.progress != nil {
			d.progress(min(done, d.size), d.size)
		}
	})), response.Body)
}

// copyChecked stops one byte past the expected size.
func (d download) copyChecked(w io.Writer, r io.Reader) error {
	hash := sha256.New()
	n, err := io.Copy(io.MultiWriter(w, hash), io.LimitReader(r, d.size+1))
	if err != nil {
		return err
	}
	if sum := hex.EncodeToString(hash.Sum(nil)); sum != d.sha256 {
		return fmt.Errorf("%w: got %d bytes with the SHA-256 %s, want %d with %s", encoder.ErrWrongWeights, n, sum, d.size, d.sha256)
	}
	return nil
}

// A counter is a writer that is told only how much was written.
type counter func(n int)

func (c counter) Write(p []byte) (int, error) {
	c(len(p))
	return len(p), nil
}

// writeAtomically leaves path as it was unless write succeeds. The file is readable by all,
// since the service often runs as another user than the one who pulled.
func writeAtomically(path string, write func(io.Writer) error) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	f, err := os.CreateTemp(dir, ".pull-*")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	if err := errors.Join(write(f), f.Chmod(0o644), f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}
