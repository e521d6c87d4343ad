package weights

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"net/http"
	"os"
	"time"

	"example.com/akin/features/encoder"
	"example.com/akin/sidecar/blob"
)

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
	if err := d.fetch(request, path); err != nil {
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
	_, err = io.Copy(io.Discard, d.check(f, func(int64) {}))
	return err == nil
}

func (d download) fetch(request *http.Request, path string) error {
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
	content := d.check(response.Body, func(done int64) {
		if watchdog.Reset(d.patience); d.progress != nil {
			d.progress(min(done, d.size), d.size)
		}
	})
	return blob.WriteFrom(path, content, 0o644) // the service often runs as another user than the one who pulled
}

// checked is content that ends in an error unless it is the download's.
type checked struct {
	download
	source  io.Reader
	hash    hash.Hash
	done    int64
	arrived func(done int64)
}

// check stops one byte past the expected size.
func (d download) check(source io.Reader, arrived func(done int64)) io.Reader {
	return &checked{download: d, source: io.LimitReader(source, d.size+1), hash: sha256.New(), arrived: arrived}
}

func (c *checked) Read(p []byte) (int, error) {
	n, err := c.source.Read(p)
	c.hash.Write(p[:n])
	c.done += int64(n)
	c.arrived(c.done)
	if errors.Is(err, io.EOF) {
		if sum := hex.EncodeToString(c.hash.Sum(nil)); sum != c.sha256 {
			err = fmt.Errorf("%w: got %d bytes with the SHA-256 %s, want %d with %s", encoder.ErrWrongWeights, c.done, sum, c.size, c.sha256)
		}
	}
	return n, err
}
